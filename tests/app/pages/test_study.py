import json
import statistics
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import dflboard
from app.launching import launch
from app.report import study_report
from app.tables.runs import time_to_go
from app.tables.setup import data_facts
from app.text import plain
from core.data.task import DivergenceError
from core.study.file import parse_study
from core.tables import Files
from db import queue
from db.results import read_outcomes, result_records
from db.runs import list_runs
from db.studies import count_studies, get_study
from tests.app.pages.driving import HOSTILE, click, enter, errors, run, shown, tables, upload, visit
from tests.db.cases import definition, drain, finish_here, offers, submit_offers

RULE = {"name": "rule", "column": "price"}
NAMES = {"rule": "Today's rule", "pfl": "Most accurate forecast (PFL)"}
VIEWS = ("Results", "Accuracy", "One decision", "Training", "Set-up", "Add methods")


def statuses(home, study):
    return [one.status for one in list_runs(home, study)]


def test_the_table_has_a_row_per_method_and_a_column_per_setting(home):
    study = submit_offers(home, [RULE, "pfl"], seeds=2, sweep={"k": [1, 2]})
    drain(home)
    app = visit("study", id=study, measure="Regret")
    regret = tables(app)[0].set_index("Method")
    assert list(regret.columns) == ["How many to choose: 1", "How many to choose: 2"]
    for record in result_records(home, study):
        cell = regret.loc[NAMES[record["label"]], f"How many to choose: {record['setting']['k']}"]
        mean = float(cell.split(" ± ")[0])
        assert mean == pytest.approx(record["regret"], rel=5e-3)
    gain = -study_report(home, study)["verdicts"][0]["comparisons"][0]["difference"]
    assert shown(app.header[0].value) == f"{gain:.3g} more “profit” per decision"
    assert any("Use “{pfl}” in place of “{rule}”".format(**NAMES) in shown(one.value) for one in app.markdown)
    assert (
        f"Decide with “{NAMES['pfl']}”: it did best on the data set aside for choosing a method. :gray-badge[run 2]"
        in [shown(one.value) for one in app.markdown]
    )


def test_units_saved_in_the_brief_scale_the_verdict_and_the_table_at_once(home):
    study = submit_offers(home, [RULE, "pfl"], sweep={"k": [1, 2]})
    drain(home)

    def figures():
        app = visit("study", id=study, measure="Regret")
        gain, unit = shown(app.header[0].value).split(" ", 1)
        return float(gain), float(tables(app)[0].iloc[0, 1]), unit

    gain, regret, _ = figures()
    brief = visit("brief", study=study, setting=1)
    assert "at=K+2" in brief.get("page_link")[0].proto.query_string
    enter(enter(brief.number_input, "Decisions per period", 10.0).text_input, "What the gain counts", "euros")
    *scaled, unit = figures()
    assert scaled == pytest.approx([10 * gain, 10 * regret], rel=0.01)
    assert unit.startswith("more euros")


def test_a_failed_run_is_shown_as_failed_with_its_reason_and_can_be_retried(home):
    study = submit_offers(home, [RULE, "pfl"])
    finish_here(home, queue.claim_next(home))
    queue.fail(home, queue.claim_next(home), "It ran out of [memory](x).")
    app = visit("study", id=study)
    assert errors(app) == ["1 run of “Most accurate forecast (PFL)” failed: It ran out of [memory](x)."]
    assert tables(app)[0].iloc[1, -1] == "1 run failed"
    click(app, "Retry 1 run")
    assert statuses(home, study) == ["done", "queued"]


def test_a_method_whose_error_overflows_has_diverged(home):
    # The accurate line slopes the wrong way, so the first huge step decides better.
    reach, (week, offer) = np.random.default_rng(0).uniform(-1, 1, 3_000), np.divmod(np.arange(3_000), 50)
    frame = pd.DataFrame(
        {"week": week, "offer": offer, "reach": reach, "profit": 10 * reach**3 - 6.5 * reach}
    )
    given = definition(["pfl", {"name": "spo+", "learning_rate": 1e200}])
    given["data"]["inputs"] = ["reach"]
    launch(home, parse_study(given), Files(contents={"offers.csv": frame.to_csv(index=False).encode()}))
    with pytest.raises(DivergenceError):
        drain(home)


def test_a_running_study_shows_its_progress_and_its_curve_and_can_be_cancelled(home):
    study = submit_offers(home, ["pfl", RULE])
    curve = [{"fold": 1, "epoch": epoch, "validation": 9 - epoch, "measure": "loss"} for epoch in (1, 2)]
    queue.note_progress(home, queue.claim_next(home), "training, 50%", 0.5, curve)
    app = visit("study", id=study)
    assert "0 of 2 runs finished" in app.get("progress")[0].proto.text
    assert any(plain("training, 50%") in caption.value for caption in app.caption)
    assert "Validation loss" in app.get("vega_lite_chart")[0].proto.spec
    assert not click(app, "Cancel").get("progress")
    assert statuses(home, study) == ["cancelled", "cancelled"]


def test_a_studys_time_left_goes_by_each_methods_finished_runs(home):
    quick, slow = list_runs(home, submit_offers(home, ["pfl", RULE]))
    start, busy = datetime(2025, 1, 1), replace(slow, status="running")
    done = [
        replace(one, status="done", started=start, ended=start + timedelta(minutes=minutes))
        for one, minutes in ((quick, 1), (slow, 10))
    ]
    assert time_to_go([*done, busy, busy, quick, quick, slow]) == "About 11 min left."
    assert time_to_go([busy, quick]) == time_to_go([done[0], busy, *[quick] * 9]) == ""


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_opens_before_any_run_has_finished(home, view):
    assert errors(visit("study", id=submit_offers(home), view=view)) == []


def test_hostile_names_are_escaped_in_every_view(home):
    frame = offers().rename(columns={"reach": "a.b", "profit": "[a](b)"})
    given = definition([{"name": "pfl", "label": label} for label in HOSTILE], name="<b> [a](b)")
    given["data"]["inputs"], given["problem"]["benefits"] = ["a.b"], "[a](b)"
    study = launch(
        home, parse_study(given), Files(contents={"offers.csv": frame.to_csv(index=False).encode()})
    )
    drain(home)
    for view in VIEWS:
        app = visit("study", id=study, view=view)
        markdown = [
            one.value for kind in (app.title, app.subheader, app.markdown, app.caption) for one in kind
        ]
        markdown += [cell for table in app.table for cell in table.value.to_numpy().flat]
        assert plain("<b> [a](b)") in markdown
        assert not [text for text in markdown if "<b>" in text or "[a](b)" in text]
        charts = [json.loads(chart.proto.spec) for chart in app.get("vega_lite_chart")]
        assert len(charts) == {"Accuracy": 3, "One decision": 2}.get(view, 1)


def test_one_decision_adds_up_to_the_outcome_above_it(home):
    study = submit_offers(home, [RULE])
    drain(home)
    app = visit("study", id=study, view="One decision", decision="41")
    week = offers().query("week == 41")
    achieved, best = week.nlargest(2, "price")["profit"].sum(), week["profit"].nlargest(2).sum()
    assert [float(one.value) for one in app.metric] == pytest.approx(
        [achieved, best, best - achieved], abs=0.01
    )
    assert set(app.dataframe[0].value.query("`This method` == 1")["offer"]) == set(
        week.nlargest(2, "price")["offer"]
    )


def test_normalised_regret_comes_first_everywhere(home):
    frame = offers()
    study = launch(
        home, parse_study(definition()), Files(contents={"offers.csv": frame.to_csv(index=False).encode()})
    )
    drain(home)
    assert tables(visit("study", id=study))[0].columns[-1] == "Normalised regret"
    report, findings = study_report(home, study), dflboard.run_study(definition(), **{"offers.csv": frame})
    assert report["headline"] == findings.headline == "normalized_regret"
    expected = pytest.approx(report["results"][0]["normalized_regret"])
    assert [report["summary"][0]["mean"], *findings.summary["mean"]] == [expected, expected]


def test_plain_regret_comes_first_when_every_optimum_is_zero_even_in_a_tab_opened_early(home):
    problem = {"template": "newsvendor", "demands": "profit", "underage": 9, "overage": 1}
    app = visit("study", id=submit_offers(home, problem=problem))
    drain(home)
    assert tables(run(app))[0].columns[-1] == "Regret"
    assert list(tables(app)[1]) == [
        "Method",
        "Units left over",
        "Units short",
        "Cases in which demand was met in full",
    ]


def test_a_trial_shows_gain_and_not_regret(home):
    frame = offers().assign(called=[0, 1] * 150)
    given = definition(
        problem={"template": "top_k", "benefits": {"treatment": "called", "outcome": "profit"}, "k": 2}
    )
    study = launch(
        home, parse_study(given), Files(contents={"offers.csv": frame.to_csv(index=False).encode()})
    )
    drain(home)
    app = visit("study", id=study)
    gain = statistics.fmean(record["gain"] for record in result_records(home, study))
    assert float(tables(app)[0].loc[0, "Gain"]) == pytest.approx(gain, rel=5e-3)
    assert not app.selectbox


def test_an_added_method_gets_a_free_label_and_its_runs(home):
    study = submit_offers(home)
    app = enter(visit("study", id=study, view="Add methods").multiselect, "Methods to run", ["pfl"])
    app = click(enter(app.selectbox, "Predictor", "trees"), "Add and train")
    assert app.toast[0].value.startswith("Added 1 method.")
    assert get_study(home, study).study.method("pfl 2").predictor_name == "trees"
    assert [one.label for one in list_runs(home, study)] == ["pfl", "pfl 2"]


def test_predictions_made_elsewhere_can_be_added(home):
    study = submit_offers(home)
    app = enter(visit("study", id=study, view="Add methods").multiselect, "Methods to run", ["external"])
    click(upload(app, "Predictions", "perfect.csv", offers()[["week", "offer", "profit"]]), "Add and train")
    drain(home)
    assert result_records(home, study)[-1]["regret"] == pytest.approx(0)


def test_a_sweeps_charts_and_latex_name_their_measure_and_setting(home, monkeypatch):
    study = submit_offers(home, [RULE, "pfl"], sweep={"k": [1, 2]})
    drain(home)
    sent = {}
    monkeypatch.setattr("app.display._send", sent.__setitem__)
    run(visit("study", id=study, measure="Regret").button(key="download-regret.tex").click())
    app = visit("study", id=study, view="Accuracy", measure="Regret", at="K 2")
    run(app.button(key="download-error-against-regret.svg").click())
    for text in sent["regret.tex"], sent["error-against-regret.svg"]:
        assert "profit” per decision)" in text.replace("''", "”")
        assert "How many to choose: 2" in text
    assert all("How many to choose: 2" in chart.proto.spec for chart in app.get("vega_lite_chart"))


def test_every_table_has_a_download(home):
    problem = {"template": "newsvendor", "demands": "profit", "underage": 9, "overage": 1}
    study = submit_offers(home, ["pfl", "margin"], problem=problem)
    drain(home)
    for view, count in {"Results": 3, "One decision": 1, "Training": 3, "Set-up": 2}.items():
        app = visit("study", id=study, view=view)
        assert len(app.table) + len(app.dataframe) == [one.label for one in app.button].count("CSV") == count


def test_the_address_of_one_decision_names_its_method_by_label(home):
    study = submit_offers(home, [RULE, "pfl"])
    drain(home)
    app = visit("study", id=study, view="One decision")
    assert app.selectbox(key="method").options == list(NAMES.values())
    assert dict(app.query_params)["method"] == "pfl"
    assert dict(enter(app.selectbox, "Method", "rule").query_params)["method"] == "rule"
    assert (
        visit("study", id=study, view="One decision", method="rule").selectbox(key="method").value == "rule"
    )


def test_the_set_up_of_folds_has_the_keys_and_counts_that_add_up(home):
    stored = get_study(home, submit_offers(home, split={"folds": 5}))
    facts = dict(data_facts(stored).to_numpy())
    assert (facts["One decision per"], facts["Items are named by"]) == ("week", "offer")
    assert facts["Decisions"] == (
        "60 are tested, in 5 blocks (folds) that take turns. "
        "The last turn divides 60 into 43 to train on, 5 to validate on and 12 to test on"
    )


def test_one_decision_says_why_it_offers_only_the_last_fold(home):
    study = submit_offers(home, split={"folds": 5})
    drain(home)
    app = visit("study", id=study, view="One decision")
    assert len(app.selectbox(key="decision").options) == 12
    assert any("12 of the 60 tested" in one.value and "last training" in one.value for one in app.caption)


def test_relative_regret_is_set_beside_the_share_of_the_total(home):
    study = submit_offers(home, [RULE, "pfl"])
    drain(home)
    worst = max(result_records(home, study), key=lambda record: record["relative_regret"])
    app = visit("study", id=study, measure="Relative regret")
    (said,) = (one.value for one in app.caption if "**Relative regret" in one.value)
    assert f"means {1 - worst['relative_regret']:.1%} of the best value in the average decision" in said
    assert f"it comes to {1 - worst['normalized_regret']:.1%} of the best value" in said


def test_deleting_asks_first(home):
    app = visit("study", id=submit_offers(home))
    assert "Delete “Offers”?" in [one.value for one in app.markdown]
    assert count_studies(home) == 1
    click(app, "Delete for good")
    assert count_studies(home) == 0


def test_an_address_that_names_no_study_says_so(home):
    assert "99" in errors(visit("study", id=99))[0]
    assert visit("study", id="9" * 30).info[0].value == "This address names no study."


@pytest.mark.parametrize(("fractions", "judged"), [([0.8, 0.1, 0.1], False), ([0.5, 0.2, 0.3], True)])
def test_ranges_are_explained_only_with_a_verdict_and_folds_only_without(home, fractions, judged):
    study = submit_offers(home, [RULE, "pfl"], split={"fractions": fractions})
    drain(home)
    said = " ".join(shown(one.value) for one in visit("study", id=study).caption)
    assert ("Each line shows the range" in said) == judged
    assert ("open “Testing”" in said) != judged
    assert "[split]" not in said


def test_the_worst_decisions_are_those_of_largest_regret(home):
    study = submit_offers(home)
    drain(home)
    (worst,) = tables(visit("study", id=study, view="Where money is lost"))
    outcomes = read_outcomes(home, 1).frame().sort_values("regret", ascending=False)
    assert worst["Decision"].tolist()[:3] == outcomes["instance"].tolist()[:3]
