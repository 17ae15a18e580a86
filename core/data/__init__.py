"""From rows to instances: layouts, known parameters, targets, splits and checks. `dataset.py` ties them together."""
