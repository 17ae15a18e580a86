"""The rules of a plan: a run that is in use, whose decisions are recorded and later scored on what happened.

What a user does with a plan starts in `answering.py`, `reviewing.py`, `reading_back.py` or `retraining.py`.
Each works on a `PlanStore`, which the database provides.
"""
