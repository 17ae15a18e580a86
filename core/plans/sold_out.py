"""Scoring orders that sold out, where the sales show only a lower bound on the demand.

Where sales reach the plan's order, demand is only known to be at least that. The plan's cost is then unknown, but
its gain over the baseline has bounds, since past the larger of the two orders both miss the same further demand.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import numpy as np

from core.arrays import Arrays, Bools, Floats
from core.plans.record import Line
from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem

# Of the outcomes that reach the order, true demand passes it at least this often. Sales do so only on the odd day
# when more was made than ordered.
LEAST_PASSING = 0.2
BY_CHANCE = (
    0.001  # a stretch in which none passes is taken for sales if true demand gives it less often than this
)


@dataclass(frozen=True)
class SoldOut:
    """How often a plan sold out, and what is still known of its mean gain over the baseline."""

    cases: int
    of: int  # items, in all the scored instances
    instances: int  # those in which any item did
    least_gain: float | None = None
    most_gain: float | None = None

    @classmethod
    def over(cls, scored: Sequence[Line]) -> Self | None:
        """Count the items and the lists that sold out, or return None if nothing did.

        `scored` are the summaries of scored lists, as `with_sold_out_hidden` returns them.
        """
        counts = [line.sold_out for line in scored if line.sold_out]
        return (
            cls(sum(counts), int(sum(_count(line, "of") for line in scored)), len(counts)) if counts else None
        )


def reach_of(
    problem: Problem,
    plan: Decisions,
    baseline: Decisions | None,
    seen: Parameters,
    returned: Floats | float = 0.0,
    baseline_state: Arrays | None = None,
) -> dict[str, float]:
    """Count the items of one instance that sold out, and bound the plan's gain over the baseline, for `Line.reach`.

    The counts are "of" (all items), "at" (sales equal the order), "met" (those of them above 0) and "passed"
    (outcomes above the order). With a baseline, there are "least_gain" and "most_gain" too. The result is empty if
    decisions do not cap sales. `seen` holds the outcomes as given, and `baseline_state` the parameters that differ
    for the baseline, such as its own stock.
    """
    if not (ceilings := problem.ceilings(plan, seen)):
        return {}
    ((name, ceiling),) = ceilings.items()
    values = seen[name]
    at = are_at_ceiling(values, ceiling, returned)
    reach: dict[str, float] = {
        "of": values.size,
        "at": int(at.sum()),
        "met": int((at & (values > 0)).sum()),  # true demand is often 0 where nothing was ordered
        "passed": int((~at & (values > ceiling)).sum()),
    }
    if baseline is None:
        return reach
    state = baseline_state or {}

    def gain(demand: Floats) -> float:
        truth = seen.changed(**{name: np.where(at, np.maximum(demand, values), values)})
        ours = float(problem.outcome(plan, truth).objective[0])
        theirs = float(problem.outcome(baseline, truth.changed(**state)).objective[0])
        return ours - theirs if problem.maximise else theirs - ours

    rival = problem.ceilings(baseline, seen.changed(**state))[name]
    return reach | {"least_gain": gain(np.where(rival > ceiling, rival, values)), "most_gain": gain(ceiling)}


def are_at_ceiling(sales: Floats, ceiling: Floats, returned: Floats | float) -> Bools:
    """Mark the sales that sold out: those that equal the `ceiling` on sales, with or without what was `returned`."""
    # An order of 15.4 is sold out at 15 or 16, where sales are written as whole numbers.
    nearest = np.minimum(np.abs(sales - ceiling), np.abs(sales + returned - ceiling))
    return np.asarray(nearest < 0.999 * _last_digit(sales[~np.isnan(sales)]))


def with_sold_out_hidden(lines: Sequence[Line]) -> list[Line]:
    """Return the lists' summaries, with `achieved`, `baseline` and `best` set to None for those that sold out.

    Their true demand is unknown. But if outcomes exceed the orders often enough in the lists around it, an outcome
    that equals its order is taken for true demand. That list keeps its figures, and no longer counts as sold out.
    """
    passed, met = (sum(_count(line, key) for line in lines) for key in ("passed", "met"))
    share = passed / (passed + met or 1)
    judged = []
    for passes, group in groupby(lines, lambda line: _count(line, "passed") > 0):
        stretch = list(group)
        chance = 1 if passes else (1 - share) ** sum(_count(line, "met") for line in stretch)
        are_sales = share < LEAST_PASSING or chance < BY_CHANCE
        judged += [
            replace(line, achieved=None, baseline=None, best=None)
            if are_sales and line.sold_out
            else replace(line, reach={"of": _count(line, "of")})
            for line in stretch
        ]
    return judged


def gain_bounds(line: Line, maximise: bool) -> tuple[float, float]:
    """Return the least and the most that a list gained over the baseline. They are equal unless it sold out.

    Both are NaN if the list is not scored or has no baseline. `line` must come from `with_sold_out_hidden`.
    """
    if line.achieved is not None and line.baseline is not None:
        gain = line.achieved - line.baseline if maximise else line.baseline - line.achieved
        return gain, gain
    return line.reach.get("least_gain", np.nan), line.reach.get("most_gain", np.nan)


def _count(line: Line, key: str) -> float:
    return line.reach.get(key, 0)


def _last_digit(values: Floats) -> float:
    """The unit to which the values are written, such as 0.01."""
    places = (place for place in range(6) if np.allclose(values, values.round(place), rtol=0, atol=1e-9))
    return 10.0 ** -next(places, 6)
