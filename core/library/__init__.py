"""What lies behind the Python functions of `dflboard`.

A study file names columns and built-in methods. A Python user brings arrays, a solver, a network or a loss instead.
This package checks those, and wraps them as the templates, predictors and methods that the rest of the engine knows.
"""
