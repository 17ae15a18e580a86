"""Curves of what a run's decisions achieve as one choice is varied. `Kind.trade_off` says which curve applies."""
