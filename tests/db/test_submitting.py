import errno
import hashlib
import os
import threading

import pytest
from sqlalchemy import event

from core.runs.prepare import prepare
from core.study.file import parse_study, read_study
from core.tables import Files
from db import queue
from db.errors import NotFoundError
from db.results import result_records, verdict_entries
from db.runs import get_run, list_runs
from db.studies import Counts, count_runs, delete_study, export_study, get_study, list_studies
from db.submitting import add_methods, queue_refit, submit
from tests.db.cases import definition, drain, is_sound, offers, stored_files, submit_offers
from tests.refusals import refused

RULE = {"name": "rule", "column": "reach"}


def test_a_study_is_stored_resolved_with_its_own_copy_of_the_files(home, tmp_path):
    original = tmp_path / "in" / "offers.csv"
    original.parent.mkdir()
    offers().to_csv(original, index=False)
    digest, files = hashlib.sha256(original.read_bytes()).hexdigest(), Files(original.parent)
    study_id = submit(home, prepare(parse_study(definition()), files), files, owner="ana")
    original.unlink()

    stored = get_study(home, study_id)
    assert stored.study.data.features == f"{digest}/offers.csv"
    assert (stored.study.data.layout, stored.owner) == ("long", "ana")
    assert stored.summary.instances.model_dump() == {"train": 24, "validation": 6, "test": 30}
    assert prepare(stored.study, stored.files).study == stored.study


def test_there_is_a_run_for_each_seed_setting_and_method(home):
    runs = list_runs(home, submit_offers(home, ["pfl", RULE], seeds=[4, 9], sweep={"k": [1, 3]}))
    assert [(run.seed, run.setting["k"], run.label, run.predictor) for run in runs] == [
        (seed, k, *method)
        for seed in (4, 9)
        for k in (1, 3)
        for method in (("pfl", "linear"), ("rule", None))
    ]
    assert {run.status for run in runs} == {"queued"}


def test_a_study_past_the_queue_limit_leaves_nothing(home, monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_QUEUED_RUNS", "5")
    first = submit_offers(home, seeds=3)
    with refused("past_limit", "Adding 3", "3 runs", "DFLBOARD_MAX_QUEUED_RUNS"):
        submit_offers(home, seeds=3, data_seed=1)
    assert [study.id for study in list_studies(home)] == [first]
    assert stored_files(home) == ["offers.csv"]
    assert len(list_runs(home, submit_offers(home, seeds=2))) == 2


def test_a_full_disk_refuses_an_upload_and_damages_nothing(home, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    first = submit_offers(home)
    monkeypatch.setattr(os, "fsync", full)
    with refused("storage", "no space left"):
        submit_offers(home, data_seed=1)
    assert [study.id for study in list_studies(home)] == [first]
    assert stored_files(home) == ["offers.csv"]


def test_a_database_that_cannot_grow_refuses_a_study_and_damages_nothing(home):
    first = submit_offers(home)
    home.engine.dispose()
    event.listen(
        home.engine, "connect", lambda connection, _: connection.execute("PRAGMA max_page_count = 1")
    )
    with refused("storage", "no space left"):
        submit_offers(home, seeds=500, data_seed=1)
    assert [(study.id, study.counts) for study in list_studies(home)] == [(first, Counts(queued=1))]
    assert stored_files(home) == ["offers.csv"]
    assert is_sound(home)


def test_added_methods_are_queued_beside_the_finished_runs(home):
    study_id = submit_offers(home, seeds=2)
    drain(home)
    predictions = offers()[["week", "offer", "profit"]].to_csv(index=False).encode()
    add_methods(
        home,
        study_id,
        [{"name": "external", "predictions": "mine.csv"}],
        Files(contents={"mine.csv": predictions}),
    )
    assert count_runs(home, [study_id])[study_id] == Counts(queued=2, done=2)
    drain(home)
    perfect = [record["regret"] for record in result_records(home, study_id) if record["label"] == "external"]
    assert perfect == [0, 0]


@pytest.mark.parametrize(
    ("method", "refusal"),
    [
        ({"name": "pfl"}, refused("bad_option", "labelled", at=("methods",))),
        ({"name": "external", "predictions": "bad.csv"}, refused("bad_table", file="bad.csv")),
    ],
)
def test_a_refused_method_changes_nothing(home, method, refusal):
    study_id = submit_offers(home)
    with refusal:
        add_methods(home, study_id, [method], Files(contents={"bad.csv": b"a,b\n1,2\n"}))
    assert len(get_study(home, study_id).study.methods) == len(list_runs(home, study_id)) == 1
    assert stored_files(home) == ["offers.csv"]


def test_a_refit_is_left_out_of_counts_results_and_verdicts(home):
    study_id = submit_offers(home)
    with refused("wrong_state", "Run 1 is queued"):
        queue_refit(home, 1)
    drain(home)
    refit = queue_refit(home, 1)
    assert queue_refit(home, 1) == refit == 2
    assert get_run(home, refit).refit_of == 1
    assert count_runs(home, [study_id])[study_id] == Counts(done=1)
    assert len(result_records(home, study_id)) == len(verdict_entries(home, study_id)) == 1
    assert [run.id for run in list_runs(home, study_id, refits=True)] == [1, 2]


def test_deleting_removes_only_what_nothing_else_uses(home):
    first, second = submit_offers(home), submit_offers(home)
    drain(home)
    assert stored_files(home) == ["1.npz", "2.npz", "offers.csv"]
    delete_study(home, first)
    assert stored_files(home) == ["2.npz", "offers.csv"]
    delete_study(home, second)
    assert stored_files(home) == []
    with pytest.raises(NotFoundError):
        get_run(home, 2)
    assert is_sound(home)


def test_ids_are_never_reused(home):
    delete_study(home, submit_offers(home))
    assert [(run.study_id, run.id) for run in list_runs(home, submit_offers(home))] == [(2, 2)]


def test_a_delete_spares_the_upload_of_a_study_that_is_being_submitted(home, monkeypatch):
    first = submit_offers(home)
    deleting, writing = threading.Thread(target=delete_study, args=(home, first)), home.writing

    def delete_first():
        """The upload was found in place, and no row claims it for the new study yet."""
        monkeypatch.undo()
        deleting.start()
        deleting.join(0.3)
        return writing()

    monkeypatch.setattr(home, "writing", delete_first)
    second = submit_offers(home)
    deleting.join()
    assert [study.id for study in list_studies(home)] == [second]
    assert stored_files(home) == ["offers.csv"]


def test_a_run_that_ends_after_its_study_was_deleted_leaves_no_policy(home):
    study_id = submit_offers(home)
    claim = queue.claim_next(home)
    delete_study(home, study_id)
    queue.finish(home, claim, [], b"policy", {})
    assert stored_files(home) == []


def test_an_export_keeps_two_files_of_the_same_name_apart(home):
    table = offers()
    contents = {"x/data.csv": table.drop(columns="profit"), "y/data.csv": table[["week", "offer", "profit"]]}
    files = Files(contents={name: frame.to_csv(index=False).encode() for name, frame in contents.items()})
    data = {"features": "x/data.csv", "targets": "y/data.csv", "instance": "week", "item": "offer"}
    study_id = submit(home, prepare(parse_study(definition(data=data)), files), files)

    exported = export_study(get_study(home, study_id))
    again = read_study(exported["study.toml"])
    assert exported[again.data.features] == files.read("x/data.csv")
    assert exported[again.data.targets] == files.read("y/data.csv")
