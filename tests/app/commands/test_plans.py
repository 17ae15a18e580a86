import io
import json
from contextlib import closing

import pandas as pd
import pytest

from db.home import open_home
from db.plans.names import get_plan
from db.plans.retraining import retrain
from jobs.supervisor import Supervisor
from tests.db.cases import drain
from tests.db.plans.programmes import CALLS, POOL, TRIAL, people, start, upload
from tests.jobs.waiting import until


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path / "home"))
    people(seed=1).to_csv("week.csv", index=False)
    with closing(open_home()) as opened:
        start(opened, CALLS, people(600), POOL)
        yield opened


def runs_in_use(dflboard):
    return {plan["name"]: plan["run"] for plan in json.loads(dflboard("plans", "--json").out)["plans"]}


def test_a_plan_from_adoption_to_removal(home, dflboard, monkeypatch):
    assert dflboard("adopt", 1, "calls").status == dflboard("adopt", 2, "calls").status == 0
    printed = dflboard("decide", "calls", "week.csv", "--label", "[week] 1").out
    assert printed == dflboard("decide", 2, "week.csv").out

    record = json.loads(dflboard("score", "calls", "week.csv", "--json").out)
    chosen = pd.read_csv(io.StringIO(printed))["decision"] == 1
    assert record["achieved"] == pytest.approx(people(seed=1)["need"][chosen].sum())
    assert (record["plan"], record["instances"], record["outcome"], record["low"]) == ("calls", 1, None, None)
    assert "[week] 1" in dflboard("score", "calls").out
    assert "already in the record" in dflboard("score", "calls", "week.csv").err

    dflboard("rollback", "calls")
    assert runs_in_use(dflboard) == {"calls": 1, "plan": 2}
    assert dflboard("plans").out.splitlines()[1].split() == ["calls", "1", "rule", "1", "1", "2"]
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert dflboard("remove", "calls").status == 1
    assert dflboard("remove", "calls", "--yes").status == 0
    assert runs_in_use(dflboard) == {"plan": 2}


def test_a_plan_that_follows_the_baseline_is_not_compared_with_itself(home, dflboard):
    dflboard("adopt", 1, "plan")
    dflboard("decide", "plan", "week.csv")
    printed = dflboard("score", "plan", "week.csv").out
    assert printed.splitlines()[0].split() == ["decision", "run", "outcomes", "plan", "best"]
    assert ("The plan follows today's practice" in printed, "It takes" in printed) == (True, False)


def test_a_list_is_renamed_withdrawn_and_put_back(home, dflboard):
    dflboard("decide", "plan", "week.csv", "--label", "Marhc")
    assert "March" in dflboard("record", "plan", "Marhc", "--rename", "March").out
    listed = dflboard("record", "plan", "March").out
    assert "(withdrawn)" in dflboard("record", "plan", "March", "--withdraw").out
    assert "was withdrawn" in dflboard("record", "plan", "March").err
    assert dflboard("record", "plan", "March", "--version", 1).out == listed
    assert dflboard("record", "plan", "--withdraw").status == 2
    dflboard("record", "plan", "March", "--restore")
    assert dflboard("record", "plan", "March").out == listed


def test_the_record_prints_the_lists_and_any_version_of_one(home, dflboard):
    assert "decided nothing yet" in dflboard("record", "plan").err
    first = dflboard("decide", "plan", "week.csv", "--label", "March").out
    again = ("decide", "plan", "week.csv", "--label", "March", "--set", "k=8")
    refused = dflboard(*again)
    assert (refused.status, refused.out, "add --replace" in refused.err) == (2, "", True)
    second = dflboard(*again, "--replace")
    assert "supersede the list 'March', recorded at" in second.err

    lists = json.loads(dflboard("record", "plan", "--json").out)["lists"]
    assert [(one["version"], one["choices"], bool(one["superseded"])) for one in lists] == [
        (1, {}, True),
        (2, {"k": 8}, False),
    ]
    assert "k = 8" in dflboard("record", "plan").out
    for printed, version in ((second.out, ()), (first, ("--version", 1))):
        table = pd.read_csv(io.StringIO(printed)).drop(columns="instance")
        assert pd.read_csv(io.StringIO(dflboard("record", "plan", "march", *version).out))[
            list(table)
        ].equals(table)
    assert "Did you mean 'March'" in dflboard("record", "plan", "Mach").err
    assert "no version 3" in dflboard("record", "plan", "March", "--version", 3).err


def test_a_look_at_the_groups_leaves_the_record_alone(home, dflboard):
    start(
        home, TRIAL | {"groups": "area"}, people(600).assign(area=["town", "rural"] * 300), POOL, name="trial"
    )
    people(seed=1).assign(area=["town", "rural"] * 25).to_csv("week.csv", index=False)
    dflboard("decide", "trial", "week.csv", "--holdout", "0.25")
    looked = dflboard("decide", "trial", "week.csv", "--groups")
    assert (looked.out.startswith("group,"), looked.err) == (True, "")
    assert [line["holdout"] for line in json.loads(dflboard("score", "trial", "--json").out)["record"]] == [
        0.25
    ]

    dflboard("decide", "trial", "week.csv", "--replace")
    scored = dflboard("score", "trial")
    assert (scored.out + scored.err).count("needs people to compare with") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["decide", "plna", "week.csv"], "no plan 'plna'. Did you mean 'plan'?"),
        (["decide", 2, "week.csv", "--holdout", "0.1"], "dflboard adopt 2 NAME"),
        (["refit", 2, "--data", "week.csv"], "dflboard adopt 2 NAME"),
        (["adopt", 9, "calls"], "no run 9"),
    ],
)
@pytest.mark.slow
def test_a_mistake_is_explained(home, dflboard, arguments, message):
    ended = dflboard(*arguments)
    assert (ended.status, ended.out, message in ended.err) == (2, "", True), ended.err


@pytest.mark.slow
def test_the_name_moves_when_another_commands_worker_does_the_refit(home, dflboard):
    people(2500, seed=5).to_csv("newer.csv", index=False)
    with Supervisor(home, 1):
        until((home.folder / "supervisor.lock").exists)
        ended = dflboard("refit", "plan", "--data", "newer.csv")
    assert "its workers do the training" in ended.err
    assert f"now decides with run {int(ended.out)}" in ended.err
    assert runs_in_use(dflboard) == {"plan": int(ended.out)} != {"plan": 2}


def test_a_waiting_retraining_is_shown_and_can_be_resumed_or_dropped(home, dflboard):
    retrain(home, "plan", *upload(people(2500, seed=5)))
    assert "dflboard refit plan --resume" in dflboard("plans").err
    assert "stays on run 2" in dflboard("refit", "plan", "--drop").err
    run_id = retrain(home, "plan", *upload(people(2500, seed=5)))
    drain(home)
    assert runs_in_use(dflboard) == {"plan": 2}
    assert dflboard("refit", "plan", "--resume").out == f"{run_id}\n"
    assert runs_in_use(dflboard) == {"plan": run_id}


def test_a_run_that_does_not_take_over_exits_with_1_and_names_the_way_round(home, dflboard):
    run_id = retrain(home, "plan", *upload(people(300, seed=5)))
    drain(home)
    ended = dflboard("refit", "plan", "--resume")
    assert (ended.status, ended.out, runs_in_use(dflboard)) == (1, "", {"plan": 2})
    assert "too little to test" in ended.err
    assert f"dflboard adopt {run_id} plan" in ended.err


def test_a_plan_whose_only_input_is_blank_decides_and_records_nothing(home, dflboard):
    start(home, CALLS, people(600), POOL | {"inputs": ["age"]}, ["pfl"])
    people(seed=1).assign(age=None).to_csv("blank.csv", index=False)
    ended = dflboard("decide", "plan", "blank.csv")
    assert (ended.status, ended.out, "'age'" in ended.err) == (2, "", True)
    assert get_plan(home, "plan").instances == 0
