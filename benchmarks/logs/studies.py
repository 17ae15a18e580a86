"""Running a study on a simulated log, and letting its methods make the calls afterwards."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.logs.worlds import Caller
from core.arrays import Bools, Floats
from core.notebook import Findings, run_study

LOOKED_BACK = 15  # weeks that a list is decided from


def study(methods: Sequence[str | Mapping[str, Any]], calls: int, **trial: Any) -> dict[str, Any]:
    return {
        "seeds": 1,
        "data": {"features": "log", "instance": "week", "item": "person", "history": {}},
        "problem": {
            "template": "outreach",
            "benefits": {"treatment": "called", "outcome": "outcome", **trial},
            "budget": calls,
        },
        "methods": [{"name": one} if isinstance(one, str) else one for one in methods],
    }


def run(weeks: Sequence[pd.DataFrame], definition: Mapping[str, Any]) -> Findings:
    return run_study(definition, progress=False, log=pd.concat(weeks))


def caller(findings: Findings, label: str) -> Caller:
    """Let a study's run choose whom to call, as `dflboard decide` would."""
    number = int(findings.results.set_index("label")["run"][label])

    def call(weeks: list[pd.DataFrame], states: Floats) -> Bools:
        listed = findings.decide(number, pd.concat(weeks[-LOOKED_BACK:])).query("decision > 0")
        return np.isin(np.arange(len(states)), listed["item"].astype(int))

    return call
