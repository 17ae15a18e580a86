import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dflboard
from app.brief.document import brief_html
from app.brief.evidence import gather
from app.commands.styled import out
from app.commands.tables import print_report
from app.launching import launch
from app.snapshot import snapshot
from core.evaluation.interval import Size
from core.evaluation.scale import default_wording
from core.study.file import parse_study
from core.study.schema import Wording
from core.tables import Files
from db.runs import read_diagnostics
from db.studies import get_study
from tests.app.pages.driving import downloaded, enter, shown, tables, visit
from tests.core.studies import as_bytes, sales
from tests.db.cases import drain, offers


def finished(home, table, data, problem, methods):
    study = {"seeds": 1, "data": {"features": "f.csv"} | data, "problem": problem, "methods": methods}
    study_id = launch(home, parse_study(study), Files(contents={"f.csv": as_bytes(table)}))
    drain(home)
    return snapshot(home, study_id)


def orders(home):
    data = {"instance": "date", "item": "product", "history": {}}
    problem = {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1}
    return finished(home, sales(days=150), data, problem, ["last", "quantile"])


def gain_in(html):
    figure, unit = re.search(r'"figure">(?:Perhaps )?(\S+) (.*?)<', html).groups()
    return float(figure.replace(",", "")), unit


def brief_of(study, compared=None):
    """The Brief of a study, or what it would be with another comparison."""
    evidence = gather(study, study.settings[0])
    if compared:
        verdict = replace(evidence.verdict, comparisons=[compared])
        evidence = replace(evidence, comparison=compared, verdict=verdict)
    return brief_html(study.stored, {}, evidence, default_wording(study.stored.study, study.stored.summary))


def test_a_days_gain_does_not_become_a_years_until_it_is_scaled(home):
    study = orders(home).stored.id
    app = visit("brief", study=study)
    daily, _ = gain_in(downloaded(app, "Download the brief").decode())
    assert not app.warning
    enter(app.text_input, "Period", "year")
    assert "still those of one day" in shown(app.warning[0].value)
    assert gain_in(downloaded(app, "Download the brief").decode()) == (daily, "saved in cost per day")
    assert get_study(home, study).study.brief == Wording()

    assert not enter(app.number_input, "Decisions per period", 365.0).warning
    yearly = (pytest.approx(365 * daily, rel=0.01), "saved in cost per year")
    assert gain_in(downloaded(app, "Download the brief").decode()) == yearly
    assert gain_in(downloaded(visit("brief", study=study), "Download the brief").decode()) == yearly
    assert "still those of one year" in shown(enter(app.text_input, "Period", "month").warning[0].value)


def test_a_period_can_be_renamed_and_an_address_changes_nothing_stored(home):
    study = orders(home).stored.id
    app = visit("brief", study=study, units="euros", per_period="2")
    assert "euros saved per day" in app.get("html")[-1].proto.body
    assert not visit("brief", study=study, per_period="nan").error
    assert get_study(home, study).study.brief == Wording()
    enter(app.text_input, "Period", "shift")
    assert not enter(app.checkbox, "Yes, 2 per shift is right", True).warning
    assert get_study(home, study).study.brief == Wording(units="euros", period="shift", per_period=2)


def test_a_list_counts_whole_people_and_quotes_no_analysts_warning(home):
    data = {"cohort_size": 10, "inputs": ["reach", "price", "later"]}
    table = offers().assign(later=lambda rows: rows["profit"])
    problem = {"template": "top_k", "benefits": "profit", "k": 2}
    study = finished(
        home, pd.concat([table] * 4), data, problem, [{"name": "rule", "column": "reach"}, "pfl"]
    )
    html = brief_of(study)
    assert "Pick the best few, among 10 at a time. How many to choose: 2." in html
    assert [warning.code for warning in study.stored.warnings] == ["leak"]
    assert "give away the outcome" in html
    assert "later" not in html

    assert "more “profit” per list of 10<" in html


def test_orders_are_set_side_by_side_in_the_readers_period(home):
    study = orders(home)
    evidence = gather(study, "")
    html = brief_html(study.stored, {}, evidence, Wording(period="week", per_period=7))
    rows = {
        title: [float(cell.strip("%").replace(",", "")) for cell in cells]
        for title, *cells in re.findall(r'"row">(.*?)</th><td>(.*?)</td><td>(.*?)</td>', html)
    }
    cost, waste, shortage = (
        rows[f"{name} per week"] for name in ("Total cost", "Units left over", "Units short")
    )
    assert cost == pytest.approx([waste[side] + 9 * shortage[side] for side in (0, 1)], rel=0.01)
    assert cost[0] - cost[1] == pytest.approx(-7 * evidence.comparison.difference, abs=1)
    met = rows["Cases in which demand was met in full"]
    assert 1 < met[0] < met[1] <= 100
    saved = re.search(r"a week before” costs ([\d.,]+) per week, and “.*?” costs (\d+)% less", html)
    assert float(saved[2]) == pytest.approx(100 * (1 - cost[1] / cost[0]), abs=1)
    assert float(saved[1].replace(",", "")) == cost[0]
    assert "Decide how much to order, with 3 items to decide on each day. Cost of one too few: 9." in html
    assert "“The same day a week before” stands in for today&#39;s practice: it expects the latest" in html
    assert "The alternative is “A safe level from recent history”: it plans for a level" in html


def test_a_gain_per_list_is_not_said_to_count_one_list_per_list(home):
    data = {"cohort_size": 2, "inputs": ["reach", "price"]}
    problem = {"template": "top_k", "benefits": "profit", "k": 1}
    study = finished(home, offers(), data, problem, [{"name": "rule", "column": "price"}, "pfl"])
    html = brief_of(study)
    assert "lists of about 2 that no method had learned from." in html


def test_an_unproven_leader_is_called_the_better_bet(home):
    study = orders(home)
    (won,) = study.verdict("").comparisons
    unclear = replace(won, outcome="unclear", high=1, detectable=None, needs=Size(1, 450), tested=Size(1, 45))
    html = brief_of(study, unclear)
    assert '"figure">Perhaps ' in html
    assert "is a better bet than" in html
    assert "The gain is not proven" in html
    assert "could go unproven. To settle it, test on about 10 times the data (450 test" in html


@pytest.mark.parametrize(
    ("needs", "tested", "advice"),
    [
        (Size(5, 36), Size(2, 36), "train each method 5 times."),
        (
            Size(2, 72, 40),
            Size(2, 36, 20),
            "test on about 2 times as many groups (40 in the test instead of 20).",
        ),
    ],
)
def test_the_brief_asks_only_for_what_is_lacking(home, needs, tested, advice):
    study = orders(home)
    unclear = replace(study.verdict("").comparisons[0], outcome="unclear", needs=needs, tested=tested)
    assert f"To settle it, {advice}" in brief_of(study, unclear)


def test_a_range_stops_short_of_more_than_the_baseline_could_save(home):
    study = orders(home)

    def written(most):
        (won,) = study.verdict("").comparisons
        return brief_of(
            study, replace(won, outcome="better", difference=-8, low=-most, high=-5, baseline_regret=10)
        )

    assert "very likely between 5 and 9.<" in written(9)
    assert "very likely at least 5.<" in written(11)


def printed(study):
    with out.capture() as capture:
        print_report(study.stored.id, study.report)
    return " ".join(capture.get().split())


def test_the_simple_baseline_is_named_after_its_rule_everywhere(home):
    data = {"instance": "date", "item": "product", "history": {}}
    problem = {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1}
    study = finished(home, sales(days=150), data, problem, ["simple", "quantile"])
    rule = read_diagnostics(home, [1])[1]["title"]
    page = visit("study", id=study.stored.id)
    assert f"“{rule}”" in " ".join(shown(one.value) for one in page.markdown)
    assert rule in tables(page)[0].to_string()
    assert f"“{rule}” stands in" in visit("brief", study=study.stored.id).get("html")[-1].proto.body
    assert f"─ {rule} " in printed(study)
    definition = {"seeds": 1, "data": data, "problem": problem, "methods": ["simple", "quantile"]}
    assert f"“{rule}”" in dflboard.run_study(definition, features=sales(days=150)).verdicts[0].sentence


@pytest.mark.parametrize(
    ("effect", "randomised", "said"),
    [(-1, True, "The treatment seems to do harm on average."), (1, False, "This was no trial")],
)
def test_no_gain_is_endorsed_for_a_harmful_treatment_or_without_a_trial(home, effect, randomised, said):
    rng = np.random.default_rng(0)
    need, called = rng.random(4_000), rng.integers(2, size=4_000)
    kept = effect * called * (0.2 + need) + rng.normal(0, 0.3, 4_000)
    table = pd.DataFrame({"need": need, "ease": 1 - need, "called": called, "kept": kept})
    benefits = {"treatment": "called", "outcome": "kept", "randomised": randomised}
    problem = {"template": "outreach", "benefits": benefits, "budget": 5}
    study = finished(home, table, {"cohort_size": 20}, problem, [{"name": "rule", "column": "ease"}, "pfl"])
    (compared,) = study.verdict("").comparisons
    assert compared.difference < -1  # the forecast is far ahead of the rule
    assert compared.low is compared.high is None
    html = visit("brief", study=study.stored.id).get("html")[-1].proto.body
    assert said in html
    assert "No gain can be claimed" in html
    assert not re.search("answer better|in place of|better bet|<img", html)
    assert said in printed(study)
    assert said in next(
        shown(one.value) for one in visit("study", id=study.stored.id).markdown if "Keep" in one.value
    )
