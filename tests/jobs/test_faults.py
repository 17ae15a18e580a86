"""Real processes, really killed."""

import json
import random
import signal
import sys
import time
from contextlib import suppress
from subprocess import PIPE

import psutil
import pytest
import tomli_w

from db.home import open_home
from db.results import result_records
from db.runs import get_run
from db.studies import list_studies
from jobs.supervisor import Supervisor
from tests.db.cases import definition, drain, figures, is_sound, offers, submit_offers
from tests.jobs.waiting import COMMAND, ended, is_gone, until, worker_of

SUPERVISE = """
import pathlib, sys, time
from db.home import open_home
from jobs.supervisor import Supervisor
with Supervisor(open_home(pathlib.Path(sys.argv[1])), 2):
    time.sleep(3600)
"""
COUNT_ENDINGS = (
    "CREATE TABLE endings (run INTEGER)",
    """CREATE TRIGGER count_endings AFTER UPDATE OF status ON runs WHEN new.status NOT IN ('queued', 'running')
       BEGIN INSERT INTO endings VALUES (new.id); END""",
)


def ask(home, query):
    with home.engine.connect() as connection:
        return connection.exec_driver_sql(query).scalars().all()


def living_children(process):
    return [child for child in psutil.Process(process.pid).children() if not is_gone(child)]


@pytest.mark.parametrize("kills", [3, pytest.param(50, marks=pytest.mark.slow)])
def test_every_run_ends_once_and_unchanged_whatever_is_killed(home, tmp_path, spawn, kills):
    study = {"methods": [{"name": "puppet", "pause": 0.05}], "seeds": 10}
    calm = open_home(tmp_path / "calm")
    submit_offers(calm, **study)
    drain(calm)
    expected = figures(result_records(calm, 1))
    assert len({record["mse"] for record in expected}) == 10  # so a result under the wrong run would show
    with home.engine.begin() as connection:
        for statement in COUNT_ENDINGS:
            connection.exec_driver_sql(statement)

    def is_busy(since):
        """There is work in hand, and no run is on its last attempt, whose loss would rightly fail it."""
        if len(ask(home, "SELECT id FROM runs WHERE status = 'queued'")) < 4:
            submit_offers(home, **study)
        last_chance = ask(home, "SELECT id FROM runs WHERE attempts > 1 AND status != 'done'")
        return not last_chance and len(ask(home, "SELECT run FROM endings")) >= since

    rng, seen = random.Random(0), set()
    supervisor = spawn(sys.executable, "-c", SUPERVISE, home.folder)
    for moment in range(kills):
        # Most moments fall in full flow, after another run has ended. The others fall in a start-up.
        since = len(ask(home, "SELECT run FROM endings")) + (moment == 0 or rng.random() < 0.7)
        delay, victim = rng.uniform(0, 0.3), rng.random()
        until(lambda since=since: is_busy(since))
        time.sleep(delay)
        workers = until(lambda process=supervisor: is_busy(0) and living_children(process))
        seen.update(workers)
        if moment % 2:
            supervisor.kill()
            supervisor.wait()
            until(lambda: all(map(is_gone, seen)))
            supervisor = spawn(sys.executable, "-c", SUPERVISE, home.folder)
        else:
            with suppress(psutil.NoSuchProcess):
                workers[int(victim * len(workers))].kill()
            time.sleep(0.3)  # for the loss to be counted before the next look at the attempts
        assert is_sound(home)

    for stored in list_studies(home, limit=None):
        ended(home, stored.id)
        assert figures(result_records(home, stored.id)) == expected
    assert ask(home, "SELECT run FROM endings ORDER BY run") == ask(home, "SELECT id FROM runs ORDER BY id")
    assert ask(home, "SELECT sum(attempts - 1) FROM runs")[0] >= kills / 2  # the kills did hit runs
    seen.update(living_children(supervisor))
    supervisor.kill()
    until(lambda: all(map(is_gone, seen)))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere an orphan leaves once its solve returns")
def test_a_worker_in_native_code_dies_with_its_supervisor_and_another_takes_over(home, spawn):
    submit_offers(home, [{"name": "puppet", "act": "block"}])
    first = spawn(sys.executable, "-c", SUPERVISE, home.folder)
    worker = worker_of(home, 1)
    with Supervisor(home, 1) as second:
        until(lambda: second.waiting_for_lock)
        assert get_run(home, 1).attempts == 1
        first.kill()
        until(lambda: is_gone(worker), 10)
        until(lambda: get_run(home, 1).attempts == 2)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize("number", [pytest.param(signal.SIGINT, marks=pytest.mark.slow), signal.SIGTERM])
def test_a_signal_stops_the_command_cleanly(home, spawn, number):
    submit_offers(home, [{"name": "puppet", "act": "block"}])

    def heed_interrupts():  # a shell's background job inherits SIGINT as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = spawn(COMMAND, "resume", 1, "--home", home.folder, stderr=PIPE, preexec_fn=heed_interrupts)
    worker = worker_of(home, 1)
    command.send_signal(number)
    _, told = command.communicate(timeout=60)
    assert command.returncode == 128 + number
    assert "dflboard resume 1" in told
    assert "Traceback" not in told
    assert is_gone(worker)
    assert (get_run(home, 1).status, get_run(home, 1).attempts) == ("queued", 0)


@pytest.mark.slow
def test_two_commands_started_together_on_an_empty_home_both_finish(tmp_path, spawn):
    offers().to_csv(tmp_path / "offers.csv", index=False)
    (tmp_path / "study.toml").write_text(tomli_w.dumps(definition(seeds=3)))
    (tmp_path / "core").mkdir()  # a user's own folder of that name must not be imported
    (tmp_path / "core" / "__init__.py").write_text("raise SystemExit(9)")
    arguments = COMMAND, "run", "study.toml", "--json", "--home", "home", "--workers", 1
    commands = [spawn(*arguments, cwd=tmp_path, stdout=PIPE) for _ in range(2)]
    reports = [json.loads(command.communicate(timeout=180)[0]) for command in commands]
    assert [command.returncode for command in commands] == [0, 0]
    assert sorted(report["study"] for report in reports) == [1, 2]
    assert figures(reports[0]["results"]) == figures(reports[1]["results"])
