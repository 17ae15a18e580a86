"""The ways of judging a plan in use: against what its baseline would have decided, or against a holdout.

`tracking.py` has the interface. A study's `Scoring` names the one that suits it.
"""
