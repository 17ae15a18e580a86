"""A real Dask scheduler and two Dask workers, each a process of its own that listens on loopback alone."""

import json
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from core.board.board import Board
from core.suites.in_process import run_suite
from core.suites.schema import parse_suite
from core.tables import Files
from db.results import result_records
from db.runs import cancel, get_run, list_runs, retry
from db.suites import read_measurements, submit_suite
from jobs.supervisor import Supervisor
from tests.db.cases import figures, submit_offers
from tests.jobs.waiting import ended, is_gone, until, worker_of
from tests.refusals import refused

pytest.importorskip("distributed")

SCHEDULER = """
import asyncio, sys
from distributed import Scheduler
async def main():
    async with Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0",
                         scheduler_file=sys.argv[1]) as scheduler:
        await scheduler.finished()
asyncio.run(main())
"""
WORKER = """
import asyncio, sys
from distributed import Worker
async def main():
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=1, dashboard=False, dashboard_address="127.0.0.1:0",
                      local_directory=".") as worker:
        print("joined", flush=True)
        await worker.finished()
asyncio.run(main())
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, processes = tmp_path_factory.mktemp("cluster"), []

    def start(script, argument):
        with (folder / "log").open("a") as log:
            command = [sys.executable, "-c", script, str(argument)]
            processes.append(subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log))
        return processes[-1]

    try:
        scheduler = start(SCHEDULER, notice := folder / "scheduler.json")
        until(lambda: notice.exists() and notice.read_text().rstrip().endswith("}"))
        address = json.loads(notice.read_text())["address"]
        for worker in [start(WORKER, address), start(WORKER, address)]:
            assert worker.stdout.readline().strip() == b"joined"
        yield SimpleNamespace(
            scheduler=scheduler,
            address=address,
            pids=[process.pid for process in processes],
            log=folder / "log",
        )
    finally:
        for process in processes:
            process.kill()
            process.communicate()


@pytest.mark.slow
def test_progress_cancel_and_retry_work_as_they_do_locally(home, cluster, tmp_path):
    study_id = submit_offers(home, [{"name": "puppet", "gate": str(tmp_path / "gate")}])
    with Supervisor(home, scheduler=cluster.address):
        worker = worker_of(home, 1)
        assert worker.ppid() in cluster.pids
        cancel(home, study_id)
        until(lambda: is_gone(worker))
        (tmp_path / "gate").touch()
        home.store.uploads.rename(tmp_path / "away")  # the cluster has its own copy, and no use for this disk
        retry(home, study_id)
        ended(home, study_id)
    assert (get_run(home, 1).status, get_run(home, 1).error) == ("done", None)


@pytest.mark.slow
def test_a_suite_has_the_cells_that_python_finds(home, cluster):
    grid = {"example": "grid", "set": {"train": 20, "test": 10, "side": 3}, "draws": 2}
    suite = {"methods": ["pfl", "spo+"], "problems": [grid]}
    with Supervisor(home, scheduler=cluster.address):
        for study_id in (studies := submit_suite(home, parse_suite(suite), Files()).studies):
            ended(home, study_id)
    means = [cell.mean for cell in Board.of(read_measurements(home, studies)).cells]
    assert means == pytest.approx(run_suite(suite, progress=False).cells["mean"].tolist())


def test_the_metrics_are_the_local_ones_even_when_a_dask_worker_is_killed(
    home, cluster, trained_alone, tmp_path
):
    study, expected = trained_alone
    with Supervisor(home, scheduler=cluster.address):
        ended(home, calm := submit_offers(home, **study))
        assert figures(result_records(home, calm)) == expected

        gated = {"name": "puppet", "gate": str(tmp_path / "gate")}
        disturbed = submit_offers(home, **study | {"methods": [gated, *study["methods"]]})
        hit = list_runs(home, disturbed)[0].id
        worker = worker_of(home, hit)
        assert worker.ppid() in cluster.pids
        worker.parent().kill()
        until(lambda: is_gone(worker))
        (tmp_path / "gate").touch()
        ended(home, disturbed)

    records = result_records(home, disturbed)
    assert figures(record for record in records if record["method"] != "puppet") == expected
    assert (get_run(home, hit).status, get_run(home, hit).attempts) == ("done", 2)
    assert "offer" not in cluster.log.read_text().lower()


def test_no_worker_outlives_the_scheduler_and_the_run_waits_for_its_return(home, cluster):
    """This ends the cluster, so it is the last test to use it."""
    submit_offers(home, [{"name": "puppet", "act": "block"}])
    with Supervisor(home, scheduler=cluster.address):
        worker = worker_of(home, 1)
        cluster.scheduler.kill()
        until(lambda: is_gone(worker) and get_run(home, 1).status == "queued", 60)
    assert get_run(home, 1).attempts == 1


def test_a_scheduler_that_is_out_of_reach_is_bad_input(home, monkeypatch):
    monkeypatch.setattr("jobs.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with refused("unavailable"):
            Supervisor(home, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
