"""Every release must open the home folders of all those before it, and decide as they did."""

import json
import shutil
from contextlib import closing
from dataclasses import asdict

import pandas as pd
import pytest

from app.report import study_report
from core.decisions.preparing import prepare_request
from core.decisions.request import DecisionRequest
from core.plans.answering import decide_and_record
from core.plans.reading_back import recorded_decisions
from core.plans.reviewing import score, track_record
from core.plans.superseding import ListInUseError
from core.predictors.policy import contributions
from core.tables import Files
from db.home import open_home
from db.plans.names import adopt
from db.plans.store import open_plan
from db.runs import list_runs, read_policy
from db.schema import REVISION
from db.studies import export_study, get_study
from tests.db.cases import is_sound
from tests.db.make_home import HOMES, after_outcomes, decisions

# The present format's folder is written just before its release.
FORMATS = range(1, REVISION + (HOMES / str(REVISION)).exists())


@pytest.mark.parametrize("revision", FORMATS)
def test_a_stored_home_opens_whole_and_every_run_decides_as_it_did(revision, tmp_path):
    folder = HOMES / str(revision)
    expected = json.loads((folder / "expected.json").read_text())
    assert sum(len(study["decisions"]) for study in expected.values()) >= 10

    with closing(open_home(shutil.copytree(folder / "home", tmp_path / "home"))) as home:
        assert is_sound(home)
        for key, study in expected.items():
            for record, then in zip(study_report(home, int(key))["results"], study["results"], strict=True):
                assert {name: record[name] for name in then} == then
            assert len(export_study(get_study(home, int(key)))) > 1

            done = list_runs(home, int(key), refits=True, status="done")
            assert [str(run.id) for run in done] == list(study["decisions"])
            for run in done:
                table = decisions(home, run, folder / f"new-{key}.csv")
                for column, then in study["decisions"][str(run.id)].items():
                    same = then if isinstance(then[0], str) else pytest.approx(then, rel=1e-5, abs=1e-6)
                    assert table[column].tolist() == same, (run.label, column)


def test_the_contributions_of_the_first_formats_runs_add_up(tmp_path):
    folder, predictors = HOMES / "1", set()
    with closing(open_home(shutil.copytree(folder / "home", tmp_path / "home"))) as home:
        for key in json.loads((folder / "expected.json").read_text()):
            stored = get_study(home, int(key))
            for run in list_runs(home, int(key), status="done"):
                policy = read_policy(home, run.id)
                prepared = prepare_request(
                    stored.study,
                    stored.files,
                    policy,
                    DecisionRequest(files=Files(folder), file=f"new-{key}.csv"),
                )
                policy, features = prepared.policy, prepared.instances.features
                moved = policy.predict(features) - policy.predict(features.average())
                assert abs(contributions(policy, features).sum(axis=1) - moved).max() < 1e-9, run.label
                predictors.add(run.predictor)
    assert predictors >= {"linear", "mlp", "trees"}


def test_the_runs_of_the_format_before_plans_can_be_adopted(tmp_path):
    folder = HOMES / "1"
    with closing(open_home(shutil.copytree(folder / "home", tmp_path / "home"))) as home:
        for key, study in json.loads((folder / "expected.json").read_text()).items():
            for run_id, then in study["decisions"].items():
                adopt(home, int(run_id), f"plan {run_id}")
                decided = decide_and_record(
                    open_plan(home, f"plan {run_id}"),
                    DecisionRequest(files=Files(folder), file=f"new-{key}.csv"),
                )
                assert decided.table["decision"].tolist() == pytest.approx(then["decision"], rel=1e-5)
                assert "no_baseline" not in [warning.code for warning in decided.warnings]


@pytest.mark.parametrize("revision", FORMATS[1:])
def test_a_stored_homes_plans_keep_their_records_and_can_be_scored(revision, tmp_path):
    folder = HOMES / str(revision)
    expected = json.loads((folder / "plans.json").read_text())
    with closing(open_home(shutil.copytree(folder / "home", tmp_path / "home"))) as home:
        records = after_outcomes(home, folder)
        for name, items in (("bread", 2), ("offers", 5)):
            table = recorded_decisions(open_plan(home, name), records[name][-1]["instance"])
            outcomes = pd.read_csv(folder / f"outcomes-{name}.csv", dtype=str).tail(items)
            assert table["item"].tolist() == outcomes.iloc[:, 1].tolist()
    assert {name: len(lines) for name, lines in records.items()} == {"bread": 3, "offers": 13}
    for name, lines in records.items():
        for line, then in zip(lines, expected[name], strict=True):
            assert {key: line[key] for key in then} == pytest.approx(then)
            assert line["achieved"] is not None


def test_the_lists_of_format_2_keep_their_holdouts_names_and_outcomes(tmp_path):
    """Its plan has three simulated lists. The second has no name, and the third no outcomes."""
    folder = HOMES / "2-holdouts"
    expected, files = json.loads((folder / "expected.json").read_text()), Files(folder)
    with closing(open_home(shutil.copytree(folder / "home", tmp_path / "home"))) as home:
        assert asdict(track_record(open_plan(home, "plan")).effect) == pytest.approx(
            expected["before"]["effect"]
        )
        for (week, then), line in zip(expected["lists"].items(), expected["before"]["record"], strict=True):
            columns, file = list(then["table"]), f"week-{week}.csv"
            assert (
                recorded_decisions(open_plan(home, "plan"), line["instance"])[columns].to_dict("list")
                == then["table"]
            )
            again = decide_and_record(
                open_plan(home, "plan"), DecisionRequest(files=files, file=file, **then["options"])
            )
            assert again.table[columns].to_dict("list") == then["table"]
            with pytest.raises(ListInUseError):
                decide_and_record(open_plan(home, "plan"), DecisionRequest(files=files, file=file))
        assert [line.labelled for line in open_plan(home, "plan").versions()] == [True, False, True]
        record = score(open_plan(home, "plan"), files, "week-3.csv").to_dict()
    assert record["effect"] == pytest.approx(expected["after"]["effect"])
    for line, then in zip(record["record"], expected["after"]["record"], strict=True):
        assert {key: line[key] for key in then} == pytest.approx(then)
