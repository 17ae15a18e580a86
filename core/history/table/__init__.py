"""The stage's result: a long table with a row per item and period, grouped into instances."""
