"""Arranges a model so that the variables and rows which the data gives come first, in the data's order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.errors import InputError, Location
from core.problems.custom.families import members_for
from core.problems.custom.names import positions
from core.problems.custom.reading import LinearModel, read_model
from core.problems.files import Files


def matched_model(
    files: Files,
    name: str,
    sense: str | None,
    variables: Sequence[str],
    rows: Sequence[str],
    variable_family: str | None = None,
    row_family: str | None = None,
) -> LinearModel:
    """Read a model file, and move the `variables` and constraints (`rows`) that the data names to the front.

    They come in the data's order, and those variables take the data's names, under which decisions are
    reported. A family, such as `net` for `net(0)`, says to match its members. `sense` overrides the file's.
    """
    model = read_model(files, name)
    if sense is None and model.maximise is None:
        raise InputError(
            Location(model.file),
            ' does not say whether to minimise or maximise. Set sense = "minimise" or "maximise" in [problem].',
            code="missing_option",
        )
    own = members_for(variables, model, "objective", variable_family) if variable_family else variables
    rows = members_for(rows, model, "rhs", row_family) if row_family else rows
    first_variables = positions(own, model.variables, "variable", model.file)
    first_rows = positions(rows, model.rows, "row", model.file)
    for row in first_rows:
        floor, ceiling = model.floors[row], model.ceilings[row]
        if floor != ceiling and np.isfinite(floor) == np.isfinite(ceiling):
            raise InputError(
                f"The row '{model.rows[row]}' in {model.file} runs from {floor:g} to {ceiling:g}, so it has no single "
                "right-hand side. Write a row for each side.",
                code="bad_model",
            )
    model = model.with_variables(_first(first_variables, len(model.variables)))
    return replace(
        model.with_rows(_first(first_rows, len(model.rows))),
        variables=(*variables, *model.variables[len(variables) :]),
        maximise=model.maximise if sense is None else sense == "maximise",
    )


def _first(chosen: Ints, count: int) -> Ints:
    return np.concatenate([chosen, np.setdiff1d(np.arange(count), chosen)])
