"""The migration to format 3: what was stored keeps its meaning, and new studies get today's defaults."""

import json
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from app.forms.draft import Draft
from core.errors import InputError
from core.evaluation.archive import pack, unpack
from core.plans.reviewing import rescored
from core.runs.prepare import prepare
from core.runs.trained import TrainedRun
from db.home import DATABASE, open_home
from db.migrations.format3 import policies
from db.plans.retraining import conclude, retrain
from db.plans.store import open_plan
from db.results import read_report
from db.runs import get_run, read_policy
from db.studies import get_study, list_studies
from tests.db.cases import drain
from tests.db.make_home import HOMES
from tests.db.plans.programmes import upload

BAKERY, RULE_RUN = 3, 5  # in the stored homes of both formats


@pytest.fixture
def old(tmp_path):
    """A copy of the stored home of a format, after some SQL statements."""

    def copied(revision, *statements):
        folder = shutil.copytree(HOMES / str(revision) / "home", tmp_path / "old")
        with closing(sqlite3.connect(folder / DATABASE)) as database, database:
            for statement in statements:
                database.execute(statement)
        return folder

    return copied


def setting(study_id, column="definition", **values):
    """The SQL that sets these keys of a study. Two underscores stand for a dot."""
    pairs = (f"'$.{key.replace('__', '.')}', json('{json.dumps(value)}')" for key, value in values.items())
    return f"UPDATE studies SET {column} = json_set({column}, {', '.join(pairs)}) WHERE id = {study_id}"


@pytest.mark.parametrize(("revision", "scale"), [(1, "shared"), (2, "own")])
def test_a_stored_history_is_read_as_it_was(old, revision, scale):
    weekly = setting(BAKERY, data__history__period="week", data__history__country="DE")
    with closing(open_home(old(revision, weekly))) as home:
        study = get_study(home, BAKERY).study
    history = study.data.history
    assert (history.scale, history.clean, history.partial, history.dates_mark) == (
        scale,
        False,
        "keep",
        "start",
    )
    assert study.problem.step == 0


@pytest.mark.parametrize(("stated", "step"), [({}, None), ({"problem__step": 0}, 0)])
def test_a_copy_has_todays_defaults_but_for_what_its_author_stated(old, stated, step):
    with closing(open_home(old(2, setting(BAKERY, data__history__repeats="sum", **stated)))) as home:
        copy = Draft.copy_of(get_study(home, BAKERY)).start
    history = copy["data"]["history"]
    assert (history["clean"], history.get("partial"), copy["problem"].get("step")) == (True, None, step)


def test_a_retraining_leaves_out_a_total_and_orders_whole_loaves(old):
    with closing(open_home(old(2))) as home:
        sales = pd.read_csv(next(home.store.uploads.glob("*/sales.csv")))
        later = sales.assign(date=(pd.to_datetime(sales["date"]) + pd.Timedelta(days=80)).astype(str))
        sales = pd.concat([sales, later])
        totals = sales.groupby("date", as_index=False)["sold"].sum().assign(bread="Total")
        run = retrain(home, "bread", *upload(pd.concat([sales, totals])))
        drain(home)
        assert conclude(home, "bread", run) is None
        retrained = get_study(home, get_run(home, run).study_id)
    assert "total_left_out" in [warning.code for warning in retrained.warnings]
    assert (retrained.summary.items, retrained.study.problem.step) == ((2, 2), 1)


def test_a_stored_warning_keeps_its_code_and_words(old):
    warned = """UPDATE studies SET warnings = '[{"code": "leak", "message": "Check reach."}]'"""
    with closing(open_home(old(1, warned))) as home:
        (warning,) = get_study(home, 1).warnings
    assert (warning.code, warning.message) == ("leak", "Check reach.")


def test_group_limits_hold_for_as_many_rows_as_they_did(old):
    data = {"features": "rows.csv", "cohort_size": 100, "population": 250}
    calls = {"template": "top_k", "benefits": "gain", "k": 90, "groups": "area", "group_limits": {"north": 4}}
    with closing(open_home(old(2, setting(1, data=data, problem=calls)))) as home:
        assert get_study(home, 1).study.problem.group_limits == {"north": 10}


@pytest.mark.parametrize(("folds", "sequential", "tested"), [(1, True, 61), (5, True, 12), (5, False, 13)])
def test_a_summary_of_format_1_gets_the_size_of_its_last_fold(old, folds, sequential, tested):
    parts = {"train": 43, "validation": 5, "test": 61}
    with closing(
        open_home(old(1, setting(1, "summary", folds=folds, sequential=sequential, instances=parts)))
    ) as home:
        assert get_study(home, 1).summary.last_fold_test == tested
        assert read_report(home, 1).verdicts


@pytest.mark.parametrize("version", [1, 2])
def test_a_summary_names_the_inputs_that_reading_the_data_again_builds_from_the_past(old, version):
    with closing(open_home(old(version))) as home:
        studies = [get_study(home, listed.id) for listed in list_studies(home)]
        assert any(stored.summary.past_of for stored in studies)
        for stored in studies:
            assert stored.summary.past_of == prepare(stored.study, stored.files).summary.past_of


@pytest.mark.parametrize("sold_out", [0, 1, 2])
def test_scored_orders_get_the_sold_out_counts_that_scoring_them_again_gives(old, sold_out):
    folder = old(2)
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        for record_id, content in database.execute(
            "SELECT id, content FROM records WHERE plan_id = 2"
        ).fetchall():
            description, arrays = unpack(content)
            if "outcome.demands" in arrays:
                arrays["outcome.demands"][:sold_out, 0] = arrays["decision"][:sold_out].round()
            database.execute(
                "UPDATE records SET content = ? WHERE id = ?", (pack(description, arrays), record_id)
            )
    with closing(open_home(folder)) as home:
        plan = open_plan(home, "bread")
        records = [one for one in plan.records(plan.lines()) if one.line.known]
        assert records
        for record, again in zip(records, rescored(plan, records), strict=True):
            assert record.line.sold_out >= sold_out
            assert record.line.reach == pytest.approx(again.line.reach)


def test_an_upgrade_that_stops_among_the_policies_can_be_repeated(old, monkeypatch):
    folder, upgrade = old(1), policies.upgrade
    monkeypatch.setattr(policies, "upgrade", lambda *arguments: (upgrade(*arguments), 1 / 0))
    with pytest.raises(ZeroDivisionError):
        open_home(folder)
    monkeypatch.undo()
    with closing(open_home(folder)) as home:
        assert TrainedRun.from_bytes(read_policy(home, RULE_RUN)).weights["offered"].tolist() == [1]


def test_damaged_files_do_not_keep_a_folder_shut(old):
    folder = old(
        2, "UPDATE results SET outcomes = x'00' WHERE run_id = 1", "UPDATE records SET content = x'00'"
    )
    (folder / "policies/1/1.npz").write_bytes(b"PK")
    (folder / "policies/1/2.npz").unlink()
    with closing(open_home(folder)) as home:
        assert TrainedRun.from_bytes(read_policy(home, RULE_RUN)).key.label == "rule"
    assert (folder / "policies/1/1.npz").read_bytes() == b"PK"


def test_a_policy_that_missed_the_upgrade_is_refused():
    with pytest.raises(InputError, match="another format"):
        TrainedRun.from_bytes((HOMES / "2/home/policies/1/1.npz").read_bytes())
