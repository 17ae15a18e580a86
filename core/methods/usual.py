"""The small sets of methods that the form offers ready-made."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from core.methods.method import Situation
from core.methods.registry import METHODS

RIVALS = 3
SCENARIOS = 50


def quickest_methods(situation: Situation) -> list[dict[str, Any]]:
    """Return the `[[methods]]` tables of a first comparison: `pfl` and `auto`, after a rule of thumb if one applies.

    That rule is `cover` for stock that carries over, `least_engaged` for a log, and `simple` for another history.
    """
    practice = [
        name for name in ("cover", "least_engaged", "simple") if not METHODS[name].objection(situation)
    ]
    return [{"name": name} for name in (*practice, "pfl", "auto")]


def usual_methods(situation: Situation) -> list[dict[str, Any]]:
    """Return the `[[methods]]` tables of a fuller comparison.

    They are `quickest_methods`, `pfl` with trees, and up to `RIVALS` more that apply to the problem.
    """
    trees = {"name": "pfl", "predictor": "trees", "label": "pfl, trees"}
    fitting = (table for table in _rivals(situation) if not METHODS[table["name"]].objection(situation))
    return [*quickest_methods(situation), trees, *islice(fitting, RIVALS)]


def _rivals(situation: Situation) -> Iterator[dict[str, Any]]:
    """Yield the methods that might join a comparison, the most informative first."""
    template = situation.template
    yield {"name": "lasting"}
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
