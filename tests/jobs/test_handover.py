"""A study that is handed over trains as one that its worker prepares."""

import json
import subprocess

import pandas as pd
import pytest
import tomli_w

from app.commands.run import run as run_command
from db.store import Store
from jobs import handover
from tests.core.studies import HISTORY, ORDERS, metrics, prepared, run, sales

HOURS = pd.date_range("2024-03-20", periods=24 * 20, freq="h", tz="Europe/Berlin")
BATTERY = {"template": "battery", "prices": "price", "power": 1, "energy": 2}


def prices(**history):
    table = pd.DataFrame({"time": HOURS.astype(str), "price": HOURS.hour * HOURS.day % 7})
    data = {"instance": "time", "history": {"horizon": "day", **history}}
    return prepared(BATTERY, features=table, data=data)


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(handover, "FEWEST_ROWS", 100)
    with (tmp_path / "shared").open("w+b") as opened:
        yield opened


@pytest.mark.parametrize(
    "study",
    [
        lambda: prepared(ORDERS, features=sales(), data=HISTORY),
        prices,
        lambda: prices(timezone="Europe/Berlin"),
    ],
    ids=["days", "written offsets", "a named zone"],
)
def test_the_metrics_are_the_same(study, file, tmp_path):
    ready = study()
    taken = handover.take_over(handover.hand_over(ready, ready.study, tmp_path, file))
    assert metrics(run(taken)) == metrics(run(study()))


def test_files_are_read_from_their_stored_copies(file, tmp_path):
    ready, store = prepared(ORDERS, features=sales(), data=HISTORY), Store(tmp_path)
    content = ready.dataset.files.read("features.csv")
    stored = ready.study.with_files(lambda name: store.add_upload(name, content))
    handed = handover.hand_over(ready, stored, store.uploads, file)
    files = handover.take_over(handed).dataset.files
    assert (files.contents, files.read("features.csv")) == ({}, content)


def test_a_study_that_cannot_be_pickled_is_left_to_the_workers(file, tmp_path):
    ready = prepared(ORDERS, features=sales(), data=HISTORY)
    ready.from_a_plug_in = lambda: None
    assert handover.hand_over(ready, ready.study, tmp_path, file) is None


def test_the_workers_of_run_train_without_reading_the_file_again(tmp_path, monkeypatch, capfd):
    sales().to_csv(tmp_path / "sales.csv", index=False)
    study = {"seeds": 1, "data": {"features": "sales.csv", **HISTORY}, "problem": ORDERS, "methods": ["pfl"]}
    (tmp_path / "study.toml").write_text(tomli_w.dumps(study))
    hand_over = handover.hand_over

    def then_lose_the_copy(prepared, stored, uploads, file):
        (uploads / stored.data.features).unlink()
        return hand_over(prepared, stored, uploads, file)

    def as_on_windows(*arguments, **options):
        assert not options.keys() & {"pass_fds", "preexec_fn", "user", "group"}  # which it refuses
        return popen(*arguments, **options)

    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", as_on_windows)
    monkeypatch.setattr(handover, "FEWEST_ROWS", 100)
    monkeypatch.setattr(handover, "hand_over", then_lose_the_copy)
    run_command(tmp_path / "study.toml", as_json=True, home_path=tmp_path / "home", workers=1)
    (result,) = json.loads(capfd.readouterr().out)["results"]
    assert result["status"] == "done"
