"""A study's files as one table of rows, with its keys, its input columns and the `[data]` options that name them."""
