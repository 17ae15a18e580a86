"""The Brief: one page that tells a stakeholder, in their own units, what a study found.

`evidence.py` collects the facts, `wording.py` words them, and `document.py` lays them out.
"""
