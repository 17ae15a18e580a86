"""A kind of decision enters as one module and one registry line, and the command and the pages then follow it."""

import io
from contextlib import closing

import pandas as pd
import pytest

from app.cli import invoke
from core.decisions.kinds.registry import KINDS
from core.problems.display import Display
from core.problems.top_k import TopK
from db.home import open_home
from db.plans.names import adopt
from tests.app.pages.driving import downloaded, shown, upload, visit
from tests.db.cases import drain, offers, submit_offers

WEEK = offers().query("week == week.max()").drop(columns="profit")
# The study's rule chooses the two offers of the greatest reach.
RANKS = WEEK["reach"].rank(ascending=False).astype(int).tolist()
LETTERS = ["accept" if rank <= 2 else "decline" for rank in RANKS]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS.places, "letters", "tests.core.toys.letters:Letters")
    monkeypatch.setattr(TopK, "display", Display(kind="letters"))
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path / "home"))
    with closing(open_home()) as opened:
        submit_offers(opened, [{"name": "rule", "column": "reach"}])
        drain(opened)
        yield opened


def printed(capfd, *arguments):
    with pytest.raises(SystemExit) as ending:
        invoke(list(map(str, arguments)))
    assert not ending.value.code
    return pd.read_csv(io.StringIO(capfd.readouterr().out))


def test_the_command_and_a_plans_record_have_its_columns_and_ranks(home, tmp_path, capfd):
    WEEK.to_csv(file := tmp_path / "week.csv", index=False)
    table = printed(capfd, "decide", 1, file, "--explain")
    assert (table["letter"].tolist(), table["rank"].tolist()) == (LETTERS, RANKS)

    adopt(home, 1, "letters")
    (name,) = printed(capfd, "decide", "letters", file)["instance"].unique()
    assert printed(capfd, "record", "letters", name)["letter"].tolist() == LETTERS


def test_the_pages_have_its_columns_totals_and_picture():
    page = upload(visit("decide", run=1), "New rows", "week.csv", WEEK)
    assert {shown(one.label): shown(one.value) for one in page.metric} == {
        "Letters that decline": str(len(WEEK) - 2)
    }
    assert pd.read_csv(io.BytesIO(downloaded(page, "CSV")))["Letter"].tolist() == LETTERS

    page = visit("study", id=1, view="One decision")
    assert {"Letter", "Best letter"} <= set(page.dataframe[0].value)
    assert "Letters to send" in page.get("vega_lite_chart")[0].proto.spec
