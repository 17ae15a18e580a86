"""The methods: ways to train a policy on past decisions, with a module or package for each.

`method.py` has their interface and `registry.py` their names. Most give only the gradient of a loss, and `loop.py`
trains with it.
"""
