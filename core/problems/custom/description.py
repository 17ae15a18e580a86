"""A model file as two tables, so that a person can see which names their columns must have."""

import numpy as np
import pandas as pd

from core.problems.custom.names import without_marks
from core.problems.files import Files


def describe(files: Files, name: str) -> tuple[pd.DataFrame, pd.DataFrame, str | None]:
    """Read a model file, and return a table of its variables, a table of its constraints, and its sense.

    The sense is "maximise", "minimise", or None if the file does not say. An infinite bound is NaN.
    """
    from core.problems.custom.reading import read_model

    model = read_model(files, name)
    binary = model.whole & (model.lower == 0) & (model.upper == 1)
    variables = pd.DataFrame(
        {
            "name": model.variables,
            "kind": np.select([binary, model.whole], ["binary", "whole"], "real"),
            "lower": model.lower,
            "upper": model.upper,
            "objective": model.costs,
        }
    )
    rows = pd.DataFrame(
        {
            # The two halves of a Pyomo range share their plain name.
            "name": [without_marks(row) if row.startswith("c_") else row for row in model.rows],
            "lower": model.floors,
            "upper": model.ceilings,
            "variables": np.diff(model.matrix.indptr),
        }
    )
    sense = {True: "maximise", False: "minimise", None: None}[model.maximise]
    return variables.replace([-np.inf, np.inf], np.nan), rows.replace([-np.inf, np.inf], np.nan), sense
