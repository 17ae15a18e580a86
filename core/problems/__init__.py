"""The decision problems: what is decided, how it is solved, and what a decision achieves.

Each kind of problem is a package. Its `__init__.py` has the `Template`, which is a study's `[problem]` table, its
`problem.py` has the `Problem`, which solves batches of instances, and its `kernel.py` has a fast exact solver in Numba.
`solvers` has the general solvers. Nothing here knows of learning.
"""
