"""Stores studies, runs, results and plans in the home folder: an SQLite database, the uploads and the policies.

It holds no rule of the product. Those are in `core`.
"""
