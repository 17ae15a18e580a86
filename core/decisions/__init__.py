"""Using a trained run to decide on new rows.

A front end builds a `DecisionRequest`. `prepare_request` reads and checks its rows, and `tabulate` lays the decisions
out as a `DecisionTable`. The decision's `Kind` gives the columns, totals, ranks and picture.
"""
