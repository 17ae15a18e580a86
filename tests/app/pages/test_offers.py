"""Several offers, from the form to the Brief and the list."""

import io
import re

import pandas as pd
import pytest

from app.brief.evidence import gather
from app.brief.wording import side_by_side
from core.evaluation.scale import Scale
from core.examples import offers as clinic
from tests.app.pages.driving import click, downloaded, enter, errors, launched, shown, upload, visit, widget
from tests.app.pages.test_brief import finished

TRIAL = clinic.trial(1_500)


def test_a_trial_with_several_arms_is_asked_for_its_control_and_each_cost(home):
    app = upload(visit("new"), "Your data", "trial.csv", TRIAL.replace({"arm": {"nothing": "A"}}))
    app = enter(app.selectbox, "Control", "A")
    app = enter(app.radio, "**Did chance decide who was treated?**", True)
    assert widget(app.selectbox, "visit").value == "visit_cost"
    app = enter(enter(app.number_input, "Budget", 30.0).selectbox, "text", "age")
    assert errors(click(app, "Launch")) == ["Costs: the offer 'call' has no cost. Give a number or a column."]
    app = enter(enter(app.selectbox, "call", "distance_km").number_input, "visit", 2.0)
    problem = launched(app, home).problem
    trial = {"treatment": "arm", "outcome": "attended", "control": "A", "better": "higher"}
    assert problem.benefits == trial | {"randomised": True, "depends_on": ()}
    assert problem.costs == {"text": "age", "call": "distance_km", "visit": "visit_cost"}
    assert problem.most == {"visit": 2}


@pytest.mark.slow
def test_a_column_per_offer_names_the_offers_and_a_copy_keeps_them(home):
    table = TRIAL.drop(columns=["arm", "attended"]).assign(
        gain_call=TRIAL["age"] % 7, gain_visit=TRIAL["age"] % 5
    )
    benefits = {"b": "gain_call", "a": "gain_visit"}
    problem = {"template": "offers", "benefits": benefits, "costs": {"a": 1, "b": 2.5}, "budget": 9}
    original = finished(home, table, {"item": "patient", "cohort_size": 20}, problem, ["pfl"]).stored
    copy = launched(visit("new", copy=original.id), home).problem
    assert (copy.costs, copy.bound_columns("benefits")) == (problem["costs"], ("gain_visit", "gain_call"))

    app = upload(visit("new"), "Your data", "gains.csv", table)
    app = enter(app.selectbox, "What kind of decision is it?", "offers")
    app = enter(enter(app.number_input, "Budget", 30.0).selectbox, "call", "age")
    assert launched(app, home).problem.bound_columns("benefits") == ("gain_call", "gain_visit")


@pytest.mark.slow
def test_the_brief_and_the_list_show_the_mix_of_offers(home):
    example = clinic.EXAMPLE.study
    data = {"item": "patient", "cohort_size": 10}
    study = finished(
        home, TRIAL, data, example["problem"] | {"budget": 15, "quotas": {}}, example["methods"][:2]
    )
    brief = downloaded(visit("brief", study=study.stored.id), "Download the brief").decode()
    scale = Scale.of(study.stored.study, study.stored.summary)
    (title, *_), *_ = side_by_side(study.stored, gather(study, ""), scale)
    assert title.startswith("Extra “attended” per")  # a trial shows what offers add, and no total
    *_, rule = re.findall(r"(?s)<tr.*?</tr>", brief.partition("Who gets which offer")[2])
    assert re.findall(r"<td>(\d+)%", rule) == ["0", "50", "0", "50"]  # 15 pays for five calls among ten

    new = clinic.patients(200, seed=2)
    app = upload(visit("decide", run=2), "New rows", "new.csv", new)
    listed = pd.read_csv(io.BytesIO(downloaded(app, "CSV")))
    figures = {shown(metric.label): shown(metric.value) for metric in app.metric}
    for offer in clinic.OFFERS:
        assert figures[f"To get {offer}"] == str((listed["Offer"] == offer).sum())
    costs = listed["Offer"].map({"text": 0.2, "call": 3}).fillna(listed["visit_cost"])
    assert float(figures["Total costs"]) == pytest.approx(costs.sum(), abs=0.5)
