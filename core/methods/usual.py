"""The small set of methods that "Compare the usual methods" picks for a problem."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from core.methods.method import Situation
from core.methods.registry import METHODS

RIVALS = 3
SCENARIOS = 50


def usual_methods(situation: Situation) -> list[dict[str, Any]]:
    """`[[methods]]` tables: the baseline first, `pfl` with a line and with trees, and a few rivals."""
    practice = [{"name": "last"}] if situation.history else []
    accurate = [{"name": "pfl"}, {"name": "pfl", "predictor": "trees", "label": "pfl, trees"}]
    fitting = (table for table in _rivals(situation) if not METHODS[table["name"]].objection(situation))
    return [*practice, *accurate, *islice(fitting, RIVALS)]


def _rivals(situation: Situation) -> Iterator[dict[str, Any]]:
    """The candidates, most telling first."""
    template = situation.template
    yield {"name": "quantile"}
    yield {"name": "spo+"}
    yield {"name": "sfge"}
    # Where the template offers fewer scenarios, one solve takes seconds: too slow for a first look.
    if template.two_stage and max(template.scenario_counts) >= SCENARIOS:
        yield {"name": "saa", "scenarios": [SCENARIOS]}
    if template.two_stage:
        yield {"name": "margin"}
    if not template.linear:
        yield {"name": "dfl"}
