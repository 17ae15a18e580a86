"""The periods of a template that `schedules`: how long each lasts, and when it starts."""

from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.errors import InputError, Key
from core.problems.batch import Parameters
from core.problems.binding import Binding, Parameter

PeriodHours: TypeAlias = Annotated[
    Binding,
    Parameter(least=0.01, calendar="length"),
    Field(title="Hours in a period", description="A history takes it from its dates. Otherwise it is 1."),
]
PeriodStarts: TypeAlias = Annotated[
    Binding,
    Parameter(least=0, calendar="start"),
    Field(
        title="Start of a period",
        description="In hours from midnight. A history takes it from its dates. Otherwise the first is 0.",
    ),
]


def period_hours(parameters: Parameters) -> Floats:
    """Return each period's length in hours, (items,). It is 1 unless the data gives it."""
    return parameters["period_hours"] if "period_hours" in parameters else np.ones(parameters.offsets[-1])


def period_starts(parameters: Parameters) -> Floats:
    """Return each period's start, (items,), in hours on the clock since its instance's first midnight."""
    if "period_starts" in parameters:
        return parameters["period_starts"]
    hours = period_hours(parameters)
    elapsed = hours.cumsum() - hours
    return elapsed - elapsed[parameters.offsets[:-1]].repeat(parameters.sizes)


def require_several_periods(parameters: Parameters) -> None:
    if parameters.sizes.max() == 1:
        raise InputError(
            "Each decision has a single period, so there is nothing to schedule. For a time series, set ",
            Key("instance", table="data"),
            " to its column of times, and ",
            Key("history"),
            ". Otherwise set it to the column that says which rows belong to one decision.",
            code="missing_option",
        )
