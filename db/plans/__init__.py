"""Stores plans: their names, the runs behind them and their records. Their rules are in `core.plans`."""
