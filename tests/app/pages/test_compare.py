import io
import tomllib
from statistics import fmean

import pandas as pd
import pytest

from core.suites import standard
from db.results import result_records
from db.studies import get_study, list_studies
from db.suites import get_suite, suite_names
from tests.app.pages.driving import click, downloaded, enter, errors, shown, visit
from tests.db.cases import drain, submit_offers


def test_stored_studies_download_with_their_own_figures(home):
    studies = [submit_offers(home, name=name, data_seed=seed) for seed, name in enumerate(("North", "South"))]
    drain(home)
    app = visit("compare", studies="1,2,x")
    cells = pd.read_csv(io.BytesIO(downloaded(app, "CSV")))
    assert cells["problem"].tolist() == ["North", "South"]
    assert cells["mean"].tolist() == pytest.approx(
        [result_records(home, one)[0]["normalized_regret"] for one in studies]
    )


def test_studies_with_no_method_in_common_or_that_are_gone_get_a_message(home):
    submit_offers(home, ["pfl"]), submit_offers(home, ["mle"])
    assert "no method in common" in errors(visit("compare", studies="1,2"))[0]
    assert "There is no study 3" in errors(visit("compare", studies="1,3"))[0]
    assert "There is no suite 3" in errors(visit("compare", suite=3))[0]


def test_the_form_refuses_a_bad_setting_and_queues_a_good_one(home):
    app = visit("compare", new=1)
    assert "give numbers" in errors(enter(app.text_input, "degree", "high"))[0]
    assert "at least 1" in errors(enter(app.text_input, "degree", "0"))[0]
    for label, text in (("degree", "1, 6"), ("train", "20"), ("test", "10")):
        enter(app.text_input, label, text)
    saved = tomllib.loads(downloaded(app, "The suite as a file").decode())
    assert saved["problems"][0]["vary"]["degree"] == [1, 6]
    click(app, "Launch")
    assert get_suite(home, 1).counts.queued == 2 * 3 * 3


@pytest.mark.slow
def test_the_page_opens_on_the_shipped_results_and_one_click_adds_a_method(home, monkeypatch):
    whole = standard.standard_suite
    monkeypatch.setattr(
        standard,
        "standard_suite",
        lambda methods: whole(methods).model_copy(update={"problems": whole().problems[1:2]}),
    )
    app = visit("compare")
    click(app, next(shown(one.label) for one in app.button if one.label.startswith("mle")))
    assert suite_names(home, 9) == {1: "Standard suite with mle"}
    first = list_studies(home, collection=standard.COLLECTION)[0]
    assert [method.label for method in get_study(home, first.id).study.methods] == ["pfl", "mle"]
    drain(home)
    cells = pd.read_csv(io.BytesIO(downloaded(visit("compare", suite=1), "CSV"))).set_index("label")
    shipped = [one for one in standard.shipped() if (one.problem, one.label) == ("pyepo-knapsack", "pfl")]
    assert cells.loc[["pfl", "mle", "spo+"], "draws"].tolist() == [5, 5, 5]
    assert cells.loc["pfl", "mean"] == pytest.approx(
        fmean(one.figures["normalized_regret"] for one in shipped)
    )
