"""A way of scoring enters as one module and one registry line, and the command and the pages then follow it."""

import json
from contextlib import closing

import pytest

from app.cli import invoke
from core.evaluation.scoring.registry import SCORINGS
from db.home import open_home
from db.results import read_outcomes
from tests.app.pages.driving import downloaded, shown, tables, visit
from tests.core.toys.switching import COST, Switching
from tests.db.cases import drain, offers, submit_offers

RULE = {"name": "rule", "column": "reach"}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setitem(SCORINGS.places, "switching", "tests.core.toys.switching:Switching")
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path / "home"))
    with closing(open_home()) as opened:
        yield opened


def command(capfd, *arguments):
    with pytest.raises(SystemExit) as ending:
        invoke(list(map(str, arguments)))
    assert not ending.value.code
    return capfd.readouterr().out


def achieved_by_the_rule():
    """A recount of the test part, which is the last 30 weeks."""
    weeks = offers().pivot(index="week", columns="offer").tail(30)
    chosen = weeks["reach"].rank(axis=1, ascending=False).le(2).to_numpy()
    switches = (chosen[1:] != chosen[:-1]).sum()
    return ((weeks["profit"].to_numpy() * chosen).sum() - COST * switches) / 30


def test_the_command_and_the_pages_follow_a_new_way_of_scoring(home, capfd):
    study = submit_offers(home, [RULE, "pfl"])
    drain(home)  # in this process, since a worker would not have the registry's new line
    assert read_outcomes(home, 1).achieved.mean() == pytest.approx(achieved_by_the_rule())

    report = json.loads(command(capfd, "resume", study, "--json"))
    assert (report["scoring"], report["headline"]) == ("switching", "gain")
    printed = command(capfd, "resume", study)
    assert "Gain over choosing at random" in printed
    assert "regret" not in printed.lower()

    gains = tables(visit("study", id=study))[0]["Gain"].astype(float)
    assert gains.tolist() == pytest.approx([result["gain"] for result in report["results"]], rel=5e-3)
    captions = visit("study", id=study, view="One decision").caption
    assert Switching.why_no_regret in [shown(caption.value) for caption in captions]
    assert Switching.assumptions[0] in downloaded(visit("brief", study=study), "Download the brief").decode()
