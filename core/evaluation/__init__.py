"""Judges a study's decisions: its metrics, the comparison of its methods, and the report that front ends lay out.

Start with `report.py`. `scoring/` has the ways of judging decisions, and `verdict.py` picks the method to use.
"""
