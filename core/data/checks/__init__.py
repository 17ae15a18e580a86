"""Checks of a study's data for what would mislead: leaks, totals, similar names and options with no effect."""
