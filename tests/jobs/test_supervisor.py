import errno
import os
import sys
from contextlib import closing

import psutil
import pytest

from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.tables import Files
from db import queue
from db.backup import back_up
from db.errors import StorageError
from db.home import open_home
from db.results import result_records
from db.runs import cancel, get_run, list_runs, read_diagnostics, read_policy, retry
from db.studies import get_study
from jobs.machine import Machine
from jobs.runner import OUT_OF_MEMORY
from jobs.supervisor import Supervisor
from tests.db.cases import figures, is_sound, offers, stored_files, submit_offers
from tests.jobs.puppet import SECRET
from tests.jobs.waiting import ended, is_gone, until, worker_of
from tests.refusals import refused


def puppet(act="fit", **options):
    return {"name": "puppet", "label": act, "act": act} | options


def outcome(home, *methods):
    ended(home, study_id := submit_offers(home, methods))
    return list_runs(home, study_id)


def test_two_workers_give_the_metrics_of_one(home, trained_alone):
    study, expected = trained_alone
    before = set(psutil.Process().children())
    with Supervisor(home, 2):
        ended(home, study_id := submit_offers(home, **study))
        workers = set(psutil.Process().children()) - before
    assert figures(result_records(home, study_id)) == expected
    assert len(workers) == 2
    assert all(map(is_gone, workers))


def test_a_run_gets_the_cores_of_idle_workers_until_another_needs_them(home, tmp_path, monkeypatch):
    monkeypatch.setattr(Machine, "cores", lambda _: 2)
    waiting = [puppet(gate=str(tmp_path / "never"))]

    def has_cores(study_id, count):
        return until(lambda: list_runs(home, study_id)[0].stage.startswith(f"{count} cores"))

    with Supervisor(home, 2):
        has_cores(first := submit_offers(home, waiting), 2)
        has_cores(second := submit_offers(home, waiting), 1)
        has_cores(first, 1)
        cancel(home, second)
        has_cores(first, 2)


def test_a_run_that_fails_gives_its_reason_and_spares_the_worker_and_the_log(home, capfd, caplog):
    before = set(psutil.Process().children())
    with Supervisor(home, 1) as supervisor:
        until(lambda: (home.folder / "supervisor.lock").exists() and not supervisor.waiting_for_lock)
        assert set(psutil.Process().children()) == before  # there is no work yet
        raised, diverged = outcome(home, puppet("raise"), puppet("diverge"))
        (worker,) = set(psutil.Process().children()) - before
        assert worker.environ()["OMP_NUM_THREADS"] == worker.environ()["NUMBA_NUM_THREADS"] == "1"
        (short,) = outcome(home, puppet("overreach"))
    assert "KeyError in jobs/puppet.py" in raised.error
    assert diverged.error.startswith("Training diverged")
    assert short.error == OUT_OF_MEMORY
    assert {(run.status, run.attempts) for run in (raised, diverged, short)} == {("failed", 1)}
    assert SECRET not in "".join(capfd.readouterr()) + caplog.text


def test_progress_shows_cancel_kills_the_worker_and_retry_finishes(home, tmp_path):
    study_id = submit_offers(home, [puppet(gate=str(tmp_path / "gate"))])
    with Supervisor(home, 1):
        worker = worker_of(home, 1)
        curve = until(lambda: len(curve := read_diagnostics(home, [1])[1]["curve"]) > 1 and curve)
        assert [(point["epoch"], point["validation"]) for point in curve[:2]] == [(1, 1.0), (2, 0.5)]
        cancel(home, study_id)
        until(lambda: is_gone(worker))
        assert get_run(home, 1).status == "cancelled"
        (tmp_path / "gate").touch()
        retry(home, study_id)
        ended(home, study_id)
    assert get_run(home, 1).status == "done"


@pytest.mark.slow
def test_a_run_that_kills_every_worker_fails_after_three(home):
    with Supervisor(home, 1):
        (run,) = outcome(home, puppet("exit"))
    assert (run.status, run.attempts) == ("failed", 3)
    assert "exited with status 7" in run.error


@pytest.mark.slow
def test_runs_past_the_limits_of_time_and_memory_fail_alone(home, monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_RUN_MB", "700")
    with Supervisor(home, 1):
        swollen, modest = outcome(home, puppet("swell"), puppet())
        monkeypatch.setenv("DFLBOARD_MAX_RUN_SECONDS", "1")
        (slow,) = outcome(home, puppet("block"))
    assert "ran out of memory" in swollen.error
    assert "700 MB" in swollen.error
    assert "DFLBOARD_MAX_RUN_SECONDS" in slow.error
    assert modest.status == "done"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts its kills")
def test_a_kill_by_the_kernel_for_lack_of_memory_is_not_tried_again(home, monkeypatch):
    submit_offers(home, [puppet("block")])
    with Supervisor(home, 1):
        worker = worker_of(home, 1)
        monkeypatch.setattr(Machine, "memory_kills", lambda _: 10**6 * is_gone(worker))
        worker.kill()
        ended(home, 1)
    assert (get_run(home, 1).error, get_run(home, 1).attempts) == (OUT_OF_MEMORY, 1)


def test_a_full_disk_fails_the_run_with_its_reason_once_that_can_be_written(home, monkeypatch):
    def no_file(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def no_row(*_):
        raise StorageError("The database is full.")

    study_id = submit_offers(home)
    monkeypatch.setattr(os, "fsync", no_file)
    monkeypatch.setattr(queue, "fail", no_row)
    with Supervisor(home, 1) as supervisor:
        assert until(lambda: supervisor.blocking_error) == "The database is full."
        monkeypatch.undo()
        ended(home, study_id)
        assert get_run(home, 1).error.startswith("There is no space left on the disk")
        assert stored_files(home) == ["offers.csv"]
        retry(home, study_id)
        ended(home, study_id)
    assert get_run(home, 1).status == "done"
    assert is_sound(home)


def test_a_backup_during_training_opens_decides_and_can_be_finished(home, tmp_path):
    study_id = submit_offers(home, ["pfl", puppet(gate=str(tmp_path / "gate"))])
    with Supervisor(home, 1):
        worker_of(home, 2)
        back_up(home, tmp_path / "copy")
    assert (get_run(home, 2).status, get_run(home, 2).attempts) == ("queued", 0)  # a clean stop is free
    home.close()
    home.folder.rename(tmp_path / "lost")

    with closing(open_home(tmp_path / "copy")) as copy:
        stored, new = get_study(copy, study_id), Files(contents={"new": offers(1).head(5)})
        table = decide(
            stored.study, stored.files, read_policy(copy, 1), DecisionRequest(files=new, file="new")
        ).table
        assert table["decision"].sum() == 2
        queue.recover(copy)
        assert [run.status for run in list_runs(copy, study_id)] == ["done", "queued"]
        assert is_sound(copy)


def test_a_mistyped_limit_stops_the_command_and_not_each_run(home, monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_RUN_SECONDS", "1h")
    with refused("bad_option", "DFLBOARD_MAX_RUN_SECONDS", "'1h'"):
        Supervisor(home)
