"""The front ends: the command, the pages, the Brief and the HTTP API. They word and lay out what `core` works out."""
