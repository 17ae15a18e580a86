"""Small simulated logs, and studies of them."""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.logs.worlds import Relapse, by_lot
from tests.core.studies import prepared

LOG = {"instance": "week", "item": "person", "history": {}}
TRIAL = {"treatment": "called", "outcome": "outcome"}
LOG_METHODS = ("lasting", "whittle", "whittle-dfl", "least_engaged", "in_turn")


@cache
def _weeks(kind, people, weeks, calls, seed, caller):
    return pd.concat(kind(people, seed).run(weeks, caller(calls, seed))[0], ignore_index=True)


def log(kind=Relapse, people=300, weeks=16, calls=60, seed=0, caller=by_lot):
    """Its newest week is still to be decided."""
    table = _weeks(kind, people, weeks, calls, seed, caller).copy()
    table.loc[table["week"] == table["week"].max(), "called"] = np.nan
    return table


def problem(budget=30, rest=None, **trial):
    rested = {} if rest is None else {"rest": rest}
    return {"template": "outreach", "benefits": TRIAL | trial, "budget": budget, **rested}


def study(table=None, methods=("pfl",), data=None, given=None, **trial):
    features = log() if table is None else table
    return prepared(given or problem(**trial), features=features, data=LOG | (data or {}), methods=methods)


def by_week(table, column):
    return table.pivot(index="week", columns="person", values=column)
