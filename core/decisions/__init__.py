"""Using a trained run: from a request with new rows to a table of decisions, with their ranks and reasons."""
