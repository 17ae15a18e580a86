"""The ways of judging a study's decisions, such as against the observed truth or by a trial's scores.

`scoring.py` has the interface, and `registry.scoring_of` finds the one that suits a study.
"""
