"""The HTTP API: `decide`, `score` and `record` for a scheduler or another system."""
