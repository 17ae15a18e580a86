"""Writes the home folder of the present format into tests/db/homes/, for every later release to open.

Run `python -m tests.db.make_home` before the first release of a new format. A released format's folder is never
written again. The data is simulated.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from app.report import study_report
from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.examples.example import as_files
from core.plans.answering import decide_and_record
from core.plans.reviewing import score
from core.runs.prepare import prepare
from core.study.file import parse_study
from core.tables import Files
from db import queue
from db.backup import back_up
from db.home import open_home
from db.plans.names import adopt, list_plans
from db.plans.retraining import retrain
from db.plans.store import open_plan
from db.runs import cancel, list_runs, read_policy
from db.schema import REVISION
from db.studies import get_study
from db.submitting import queue_refit, submit
from jobs.supervisor import Supervisor
from tests.db.cases import definition, drain, offers, submit_offers
from tests.db.plans.programmes import request_for, upload
from tests.jobs.waiting import ended, until

HOMES = Path(__file__).parent / "homes"
BRIEFLY = {"epochs": 3}


def ranking(rng):
    methods = [
        "pfl",
        {"name": "pfl", "label": "trees", "predictor": {"name": "trees", "rounds": 5, "leaf_rows": 5}},
        {"name": "sfge", "predictor": {"name": "mlp", "hidden": [4]}} | BRIEFLY,
        {"name": "spo+"} | BRIEFLY,
        {"name": "rule", "column": "reach"},
    ]
    table = offers().assign(region=rng.choice(["north", "south"], 300))
    return definition(methods), {"offers.csv": table}, table.drop(columns="profit").head(10)


def packing(rng):
    inputs = pd.DataFrame(rng.normal(size=(50, 2)).round(2), columns=["heat", "damp"])
    weights = (5 + inputs.to_numpy() @ rng.normal(0, 0.5, (2, 4)) + rng.normal(0, 0.4, (50, 4))).round(2)
    study = {
        "name": "Crates",
        "seeds": 1,
        "data": {"features": "weather.csv", "targets": "weights.csv"},
        "problem": {"template": "knapsack", "values": [4, 7, 5, 9], "predict": ["weights"]},
        "sweep": {"capacity": [10, 15]},
        "methods": [{"name": "mle"} | BRIEFLY, {"name": "saa", "scenarios": [1, 3]} | BRIEFLY],
    }
    files = {"weather.csv": inputs, "weights.csv": pd.DataFrame(weights, columns=list("abcd"))}
    return study, files, inputs.head(3)


def ordering(rng):
    days = pd.date_range("2024-01-01", periods=80).strftime("%Y-%m-%d").repeat(2)
    sales = pd.DataFrame({"date": days, "bread": ["rye", "white"] * 80, "sold": rng.poisson([12, 30] * 80)})
    study = {
        "name": "Bakery",
        "seeds": 1,
        "data": {"features": "sales.csv", "instance": "date", "item": "bread", "history": {}},
        "problem": {"template": "newsvendor", "demands": "sold", "underage": 3, "overage": 1},
        "methods": ["last", "quantile", "pfl"],
    }
    return study, {"sales.csv": sales}, sales


def decisions(home, run, new_rows):
    stored = get_study(home, run.study_id)
    files = Files(new_rows.parent)
    return decide(
        stored.study,
        stored.files,
        read_policy(home, run.id),
        DecisionRequest(files=files, file=new_rows.name),
    ).table


def train(home, folder):
    """Returns the studies' ids."""
    ids = []
    for make in (ranking, packing, ordering):
        study, data, new = make(np.random.default_rng(0))
        files = Files(contents=as_files(data))
        ids.append(submit(home, prepare(parse_study(study), files), files, owner="analyst"))
        new.to_csv(folder / f"new-{ids[-1]}.csv", index=False, lineterminator="\n")
    with Supervisor(home, 1):
        for study_id in ids:
            ended(home, study_id)
        queue_refit(home, list_runs(home, ids[-1])[-1].id)
        until(lambda: list_runs(home, ids[-1], refits=True)[-1].ended)
    errors = [run.error for study_id in ids for run in list_runs(home, study_id, refits=True) if run.error]
    assert not errors, errors
    return ids


def run_plans(home, ranking_id, ordering_id):
    """One of a history, and one that is retrained. Its last week has three versions and no outcomes yet."""
    weeks = offers(seed=1).assign(week=lambda table: table["week"] + 100, region="north")
    adopt(home, list_runs(home, ranking_id)[3].id, "offers")
    decide_and_record(open_plan(home, "offers"), request_for(weeks.head(60)))
    score(open_plan(home, "offers"), *upload(weeks.head(60)))
    run_id = retrain(home, "offers", *upload(weeks))
    drain(home)
    adopt(home, run_id, "offers")
    decide_and_record(
        open_plan(home, "offers"), request_for(weeks.tail(5), changes={"k": 1})
    )  # to be superseded
    for part in (weeks.tail(5)[:3], weeks.tail(2)):
        decide_and_record(open_plan(home, "offers"), request_for(part))

    sales = ordering(np.random.default_rng(0))[2]
    adopt(home, list_runs(home, ordering_id, refits=True)[-1].id, "bread")
    for days in (78, 79, 80):
        decide_and_record(open_plan(home, "bread"), request_for(sales.head(2 * days)))
    return {"offers": weeks.tail(5), "bread": sales.tail(2).assign(date="2024-03-21")}


def after_outcomes(home, folder):
    """Each plan's track record, once it has been given the outcomes that it was waiting for."""
    files = Files(folder)
    return {
        plan.name: score(open_plan(home, plan.name), files, f"outcomes-{plan.name}.csv").to_dict()["record"]
        for plan in list_plans(home)
    }


def leave_unfinished(home):
    """A study with one run in each other state: failed, running, cancelled and queued."""
    study_id = submit_offers(home, seeds=4, collection="unfinished")
    queue.fail(home, queue.claim_next(home), "Training diverged.")
    queue.claim_next(home)
    cancel(home, study_id, [list_runs(home, study_id)[2].id])
    return study_id


def main():
    with TemporaryDirectory() as scratch, closing(open_home(Path(scratch, "live"))) as home:
        folder = Path(scratch, "written")
        folder.mkdir()
        ids = train(home, folder)
        for name, outcomes in run_plans(home, ids[0], ids[2]).items():
            outcomes.to_csv(folder / f"outcomes-{name}.csv", index=False, lineterminator="\n")
        ids.append(leave_unfinished(home))
        expected = {}
        for study_id in ids:
            done = list_runs(home, study_id, refits=True, status="done")
            expected[study_id] = {
                "results": study_report(home, study_id)["results"],
                "decisions": {
                    run.id: decisions(home, run, folder / f"new-{study_id}.csv").to_dict("list")
                    for run in done
                },
            }
        (folder / "expected.json").write_text(json.dumps(expected) + "\n")
        back_up(home, folder / "home")
        (folder / "plans.json").write_text(json.dumps(after_outcomes(home, folder)) + "\n")
        shutil.rmtree(HOMES / str(REVISION), ignore_errors=True)
        shutil.copytree(folder, HOMES / str(REVISION))


if __name__ == "__main__":
    main()
