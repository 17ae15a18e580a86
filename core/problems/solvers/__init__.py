"""The general solvers, which know no template: HiGHS, and a branch and bound for very small programs."""
