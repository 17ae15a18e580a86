"""The contract's small studies, and shortcuts to their training, validation and test parts."""

import pandas as pd

from dflboard.testing.small_studies import CASES, fitted, ordering, packing, picking, prepared, sharing

__all__ = [
    "CASES",
    "demands",
    "fitted",
    "ordering",
    "packing",
    "parts",
    "picking",
    "prepared",
    "sharing",
    "tasks",
]


def tasks(contents, **files):
    """(train, validation, test) of a study, with each data frame as the file of its name plus .csv."""
    return prepared(contents, **files).tasks()


def parts(case):
    contents, files = case()
    return tasks(contents, **files)


def demands(inputs, targets, underage=1, overage=1):
    """(train, validation, test) of a wide newsvendor, split in order. A column of `targets` is a product."""
    contents = {
        "data": {"features": "inputs.csv", "targets": "demands.csv"},
        "split": {"kind": "ordered", "fractions": [0.6, 0.3, 0.1]},
        "problem": {"template": "newsvendor", "underage": underage, "overage": overage},
    }
    return tasks(
        contents, inputs=pd.DataFrame(inputs).add_prefix("x"), demands=pd.DataFrame(targets).add_prefix("p")
    )
