"""`run`, and the commands that follow it, on one study that is trained once."""

import io
import json
import os
import resource
import shutil
import subprocess
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import tomli_w

from core.evaluation.results import METRICS
from db import queue
from db.home import open_home
from db.studies import count_studies
from tests.db.cases import definition, figures, offers, submit_offers
from tests.jobs.waiting import COMMAND

MARKUP = "[bold]reach[/x] :smile:"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    offers().to_csv(folder / "offers.csv", index=False)
    study = definition(["pfl", {"name": "rule", "column": "reach", "label": MARKUP}], seeds=2)
    (folder / "study.toml").write_text(tomli_w.dumps(study))
    arguments = ["run", folder / "study.toml", "--json", "--home", folder / "home", "--workers", "1"]
    finished = subprocess.run([COMMAND, *arguments], capture_output=True, text=True, timeout=180)
    assert finished.returncode == 0, finished.stderr
    return SimpleNamespace(folder=folder, report=json.loads(finished.stdout), told=finished.stderr)


@pytest.fixture(autouse=True)
def home(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DFLBOARD_HOME", str(shutil.copytree(trained.folder / "home", tmp_path / "home")))
    offers().drop(columns="profit").to_csv("new.csv", index=False)
    with closing(open_home()) as opened:
        yield opened


def read(text):
    return pd.read_csv(io.StringIO(text), dtype={"item": str})


def least_squares(table):
    inputs = np.column_stack([np.ones(300), offers()[["reach", "price"]]])
    return inputs @ np.linalg.lstsq(inputs[table.index], table["profit"])[0]


def test_the_json_has_the_public_shape(trained):
    report = trained.report
    assert (report["study"], report["name"]) == (1, "Offers")
    assert report["data"]["instances"] == {"train": 24, "validation": 6, "test": 30}
    described = ["run", "label", "method", "predictor", "seed", "setting", "scenarios", "status", "error"]
    assert [list(result) for result in report["results"]] == [[*described, *METRICS, "details"]] * 4
    (verdict,) = report["verdicts"]
    assert (verdict["baseline"], verdict["comparisons"][0]["label"]) == ("pfl", MARKUP)
    assert "4/4 runs ended" in trained.told


def test_regret_recounted_from_the_decisions_is_the_reported_regret(dflboard, trained):
    decided = read(dflboard("decide", 1, "new.csv").out)
    assert list(decided) == ["instance", "item", "decision", "predicted_benefits"]
    assert decided["item"].tolist() == offers()["offer"].tolist()
    test = offers().assign(chosen=decided["decision"]).query("week >= 30")
    best = test.groupby("week")["profit"].nlargest(2).sum()
    regret = (best - (test["profit"] * test["chosen"]).sum()) / 30
    assert trained.report["results"][0]["regret"] == pytest.approx(regret)


def test_set_changes_a_number_for_one_call(dflboard):
    assert read(dflboard("decide", 1, "new.csv", "--set", "k=4").out)["decision"].sum() == 4 * 60
    assert read(dflboard("decide", 1, "new.csv").out)["decision"].sum() == 2 * 60


def test_a_formula_is_disarmed_unless_raw(dflboard):
    offers().head(5).assign(offer=["=1+1", *"bcdé"]).to_csv("new.csv", index=False)
    assert read(dflboard("decide", 1, "new.csv").out)["item"].tolist() == ["'=1+1", *"bcdé"]
    assert read(dflboard("decide", 1, "new.csv", "--raw").out)["item"][0] == "=1+1"


def test_kept_columns_are_copied_as_typed_and_stored_nowhere(dflboard):
    phones = ["0044 20 7946 0001", "+44 (0)20 7946-0002", "+442079460003", "NA", "1.50"]
    offers().head(5).assign(Phone=phones, decision="=1+1").to_csv("new.csv", index=False)
    called = dflboard("decide", 1, "new.csv", "--keep", "phone", "--keep", "decision")
    kept = pd.read_csv(io.StringIO(called.out), dtype=str, keep_default_na=False)
    assert kept["Phone"].tolist() == phones
    assert set(kept["decision (2)"]) == {"'=1+1"}
    assert not any(b"7946" in path.read_bytes() for path in Path().rglob("*.*") if path.name != "new.csv")


def test_json_holds_the_same_rows_with_their_reasons(dflboard):
    options = "decide", 1, "new.csv", "--explain", "--skip", offers()["offer"][0]
    report, table = json.loads(dflboard(*options, "--json").out), read(dflboard(*options).out)
    assert report["warnings"] == []
    assert len(table) == len(offers()) - 60
    assert (table["decision"] == (table["rank"] <= 2)).all()
    assert table["reason_1"].str.match("(reach|price) = ").all()
    for name in ("item", "decision", "from_cut", "reason_1"):
        assert [row[name] for row in report["decisions"]] == pytest.approx(table[name].tolist())


def test_a_flag_settles_the_new_files_decimal_mark(dflboard, tmp_path):
    (tmp_path / "new.csv").write_text("week;offer;reach;price\n1;a;1,234;1\n1;b;2;1\n1;c;3;1\n")
    assert dflboard("decide", 2, "new.csv").status == 2
    assert read(dflboard("decide", 2, "new.csv", "--decimal", ",").out)["decision"].tolist() == [0, 1, 1]
    assert read(dflboard("decide", 2, "new.csv", "--decimal", ".").out)["decision"].tolist() == [1, 0, 1]


def test_a_refit_is_least_squares_on_all_the_rows(dflboard, trained):
    assert dflboard("refit", 1).out == "5\n"
    for run, rows in ((1, offers().query("week < 24")), (5, offers())):
        predicted = read(dflboard("decide", run, "new.csv").out)["predicted_benefits"]
        np.testing.assert_allclose(predicted, least_squares(rows), rtol=1e-5)
    assert json.loads(dflboard("resume", 1, "--json").out) == trained.report


def test_the_tables_show_the_figures_and_leave_markup_as_text(dflboard, trained):
    shown = dflboard("resume", 1)
    assert shown.status == 0
    row = next(line for line in shown.out.splitlines() if line.startswith(MARKUP))
    assert f"{trained.report['results'][1]['normalized_regret']:.4g}" == row.split()[-1]
    assert trained.report["verdicts"][0]["sentence"] in shown.out


def test_a_failed_run_is_shown_as_failed_and_gives_status_1(dflboard, home):
    study_id = submit_offers(home, seeds=2)
    queue.fail(home, queue.claim_next(home), "Training diverged.")
    assert "Cancelled 1 run" in dflboard("cancel", study_id).err
    shown = dflboard("resume", study_id)
    assert shown.status == 1
    assert "1 failed, 1 cancelled" in shown.out
    assert "Run 5 (pfl, seed 0) failed: Training diverged." in shown.err


def test_a_backup_opens_with_home(dflboard):
    assert dflboard("backup", "copy").status == 0
    assert (
        dflboard("decide", 1, "new.csv", "--home", "copy").out == dflboard("decide", 1, "new.csv").out != ""
    )


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("run absent.toml", "absent.toml"),
        ("run new.csv", "new.csv"),
        ("run study.toml", "'profit'"),
        ("run study.toml --workers 0", "--workers"),
        ("run study.toml --home new.csv", "new.csv"),
        ("decide 99 new.csv", "no run 99"),
        ("decide 1 absent.csv", "absent.csv"),
        ("decide 1 new.csv --set k", "--set k"),
        ("decide 1 new.csv --set k=nan", "--set k=nan"),
        ("decide 1 new.csv --set k=1 --set k=2", "twice"),
        ("decide 1 new.csv --set kk=2", "'kk'"),
        ("decide 1 new.csv --scenarios 5", "scenarios"),
        ("decide 1 new.csv --keep phone", "no column 'phone'"),
        ("decide 1 new.csv --groups", "no column of groups"),
        ("decide 1 new.csv --next 1", "history"),
        ("decide 1 new.csv --decimal ;", "decimal"),
        ("decide 1 new.csv --home typo", "No studies are stored"),
        ("refit 99", "no run 99"),
        ("resume 9", "no study 9"),
        ("backup .", "already holds"),
    ],
)
def test_bad_input_gives_status_2_and_a_message_and_queues_nothing(
    dflboard, home, tmp_path, arguments, named
):
    (tmp_path / "study.toml").write_text(tomli_w.dumps(definition()))
    shutil.copy("new.csv", "offers.csv")
    refused = dflboard(*arguments.split())
    assert (refused.status, refused.out) == (2, "")
    assert named in refused.err
    assert count_studies(home) == 1


def test_a_cut_upload_is_not_trained_on_and_the_original_repairs_it(dflboard, home, trained):
    (stored,) = home.store.uploads.glob("*/offers.csv")
    stored.write_text("".join(stored.read_text().splitlines(keepends=True)[:201]))
    refused = dflboard("refit", 1)
    assert refused.status == 1
    assert "The stored copy of 'offers.csv' is damaged" in refused.err

    again = json.loads(dflboard("run", trained.folder / "study.toml", "--json", "--workers", 1).out)
    assert figures(again["results"]) == figures(trained.report["results"])
    assert stored.read_bytes() == (trained.folder / "offers.csv").read_bytes()


@pytest.mark.parametrize("length", [0, 3, 500])
def test_a_cut_policy_is_named(dflboard, home, length):
    os.truncate(home.store.policy(1, 1), length)
    refused = dflboard("decide", 1, "new.csv")
    assert (refused.status, refused.out) == (2, "")
    assert "The stored policy of run 1 is damaged" in refused.err


def test_a_backup_saves_the_rest_and_names_what_it_left_out(dflboard, home):
    home.store.policy(1, 2).unlink()
    os.truncate(home.store.policy(1, 3), 100)
    saved = dflboard("backup", "copy")
    assert saved.status == 1
    assert "run 2 is missing" in saved.err
    assert "run 3 is damaged" in saved.err
    assert sorted(path.name for path in Path("copy").glob("*/*/*")) == ["1.npz", "4.npz", "offers.csv"]
    assert dflboard("decide", 1, "new.csv", "--home", "copy").status == 0


@pytest.mark.parametrize(("arguments", "unbuffered"), [("--help", ""), ("decide 1 new.csv", "1")])
def test_output_that_does_not_fit_on_the_disk_gives_one_message(arguments, unbuffered):
    room = 2**24
    with Path("output").open("ab") as output:
        output.truncate(room - 100)
        finished = subprocess.run(
            [COMMAND, *arguments.split()],
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
    assert finished.returncode == 1
    (message,) = finished.stderr.splitlines()
    assert message.startswith("Error: The output is incomplete")


def test_latex_has_each_methods_mean_over_the_seeds(dflboard, trained):
    pfl = [one[trained.report["headline"]] for one in trained.report["results"] if one["label"] == "pfl"]
    lines = dflboard("resume", 1, "--latex").out.splitlines()
    assert (lines[0], lines[-1]) == (r"\begin{tabular}{lr}", r"\end{tabular}")
    assert lines[5].startswith("pfl & ")
    assert float(lines[5].split()[2].removesuffix(r"\%")) == pytest.approx(100 * np.mean(pfl), rel=0.005)
    assert lines[6].startswith("{[}bold{]}reach")
    refused = dflboard("run", trained.folder / "study.toml", "--latex", "--json")
    assert (refused.status, refused.out) == (2, "")
