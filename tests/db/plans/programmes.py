"""Small simulated plans, trained in this process."""

import numpy as np
import pandas as pd

from core.decisions.request import DecisionRequest
from core.plans.answering import decide_and_record
from core.plans.reviewing import score
from core.tables import Files
from db.plans.names import adopt
from db.plans.retraining import conclude, retrain
from db.plans.store import open_plan
from db.runs import list_runs
from db.submitting import submit
from tests.core.studies import as_bytes, prepared
from tests.db.cases import drain

RULE = {"name": "rule", "column": "risk"}
CALLS = {"template": "top_k", "benefits": "need", "k": 5}
TRIAL = {"template": "top_k", "benefits": {"treatment": "called", "outcome": "came"}, "k": 20}
POOL = {"item": "id", "cohort_size": 50, "inputs": ["age", "risk"]}


def people(count=50, seed=0, first=None):
    """Need grows with age, and so does the effect of a call. Risk says nothing."""
    rng = np.random.default_rng(seed)
    first = 1000 * seed if first is None else first
    age, risk, called = rng.integers(20, 80, count), rng.random(count).round(3), rng.integers(0, 2, count)
    return pd.DataFrame(
        {
            "id": [f"P{first + number:05}" for number in range(count)],
            "age": age,
            "risk": risk,
            "need": (age / 10 + rng.normal(0, 1, count)).round(2),
            "called": called,
            "came": (rng.random(count) < 0.2 + called * age / 150).astype(int),
        }
    )


def start(home, problem, features, data, methods=(RULE, "pfl"), name="plan", **keys):
    """Train a study, and adopt its last method."""
    ready = prepared(problem, features=features, data=data, methods=methods, **keys)
    study_id = submit(home, ready, ready.dataset.files)
    drain(home)
    return adopt(home, list_runs(home, study_id)[-1].id, name)


def upload(table, name="week.csv"):
    return Files(contents={name: as_bytes(table)}), name


def request_for(table, **options):
    files, file = upload(table)
    return DecisionRequest(files=files, file=file, **options)


def decide(home, table, draft=False, **options):
    return decide_and_record(open_plan(home, "plan"), request_for(table, **options), draft=draft)


def give(home, table, **options):
    return score(open_plan(home, "plan"), *upload(table), **options)


def retrained(home, table, name="plan"):
    """Retrain to the end. Returns why the new run does not take over, or None."""
    run_id = retrain(home, name, *upload(table))
    drain(home)
    return conclude(home, name, run_id)


def codes(result):
    return [notice.code for notice in result.warnings]
