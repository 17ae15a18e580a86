import io

import numpy as np
import pandas as pd
import pytest

from app.launching import launch
from core.examples.registry import EXAMPLES
from core.methods.registry import METHODS
from core.problems.registry import TEMPLATES
from core.study.file import read_study
from core.tables import Files
from db.studies import count_studies, get_study
from tests.app.pages.driving import (
    HOSTILE,
    click,
    enter,
    errors,
    launched,
    notes,
    run,
    shown,
    tables,
    upload,
    visit,
    widget,
)
from tests.db.cases import offers

MODEL = b"Maximize\n obj: a + b\nSubject To\n room: a + b <= 1\nBinary\n a\n b\nEnd\n"


def sales():
    """Simulated: 120 days of two products."""
    days = pd.date_range("2024-01-01", periods=120).strftime("%Y-%m-%d")
    sold = np.random.default_rng(0).poisson(20, 240)
    return pd.DataFrame({"date": days.repeat(2), "product": ["bread", "cake"] * 120, "sold": sold})


def with_data(frame, name="offers.csv"):
    return upload(visit("new"), "Your data", name, frame)


def with_costs(history):
    app = enter(with_data(history).number_input, "Cost of one too few", 9.0)
    return enter(app.number_input, "Cost of one too many", 1.0)


def choose(app, *methods):
    app = enter(app.segmented_control, "Methods", "Choose the methods")
    return enter(app.multiselect, "Methods to run", list(methods))


def test_a_history_and_two_costs_launch_with_no_other_choice(home):
    app = with_costs(sales())
    assert not app.radio
    study = launched(app, home)
    assert (study.problem.name, study.problem.demands, study.problem.underage) == ("newsvendor", "sold", 9)
    assert study.data.history.period == "day"
    assert study.methods[0].name == "simple"


def test_a_yes_or_no_that_is_left_blank_keeps_the_default_that_suits_the_study(home):
    (auto,) = launched(choose(with_costs(sales()), "auto"), home).methods
    assert (auto.rules, auto.lasting) == (True, False)


def test_a_history_is_asked_about_its_repeats_and_its_gaps(home):
    history = sales()
    app = with_costs(pd.concat([history.drop(index=[20, 21]), history.head(1)]))
    assert len(app.radio) == 1
    app = run(app.radio[0].set_value("sum"))
    assert any("2024-01-11" in shown(caption.value) for caption in app.caption)
    (message,) = errors(click(app, "Launch"))
    assert "2024-01-11" in message
    assert shown(app.radio[1].label).strip("*") in message
    study = launched(run(app.radio[1].set_value("skip")), home)
    assert (study.data.history.repeats, study.data.history.missing) == ("sum", "skip")


def test_a_missing_cost_is_refused_by_the_name_that_the_form_gives_it(home):
    app = click(with_data(sales()), "Launch")
    assert errors(app) == ["Cost of one too few: this is required. Cost of one too many: this is required."]
    assert count_studies(home) == 0


def test_a_refusal_calls_methods_and_options_what_the_form_calls_them(home):
    app = click(choose(with_data(offers()), "pfl", "external"), "Launch")
    assert errors(app) == ["Your own predictions, Predictions: this is required."]
    (message,) = errors(click(with_data(offers().drop(columns=["week", "offer"]).head(3)), "Launch"))
    assert message.endswith("use fewer “Folds” under “More options”.")


def test_a_column_named_like_an_option_keeps_its_name_in_a_refusal(home):
    faulty = offers().rename(columns={"profit": "benefits"})
    faulty.loc[7, "benefits"] = None
    assert "'benefits'" in errors(click(with_data(faulty), "Launch"))[0]


def test_todays_rule_becomes_the_baseline_when_it_is_added(home):
    app = choose(with_data(offers()), "pfl", "sfge")
    app = enter(app.multiselect, "Methods to run", ["pfl", "sfge", "rule"])
    assert launched(enter(app.multiselect, "Column", ["price"]), home).methods[0].name == "rule"


def test_a_lists_limit_says_how_many_rows_it_is_for(home):
    app = enter(with_data(offers().drop(columns=["week", "offer"])).number_input, "Rows per list", 30)
    assert "For every 30 rows." in notes(app, "How many to choose")
    app = enter(app.number_input, "Limits are per", 3_000)
    assert "For every 3,000 rows." in notes(app, "How many to choose")


def test_bad_input_gets_one_message_and_a_corrected_file_keeps_what_was_entered(home):
    faulty = offers()
    faulty.loc[7, "profit"] = None
    app = enter(with_data(faulty).number_input, "How many to choose", 3.0)
    app = enter(choose(app, "pfl", "sfge").number_input, "Samples", 4)
    app = click(enter(app.text_input, "Name of the study", "Mine"), "Launch")
    (message,) = errors(app)
    assert all(part in message for part in ("offers.csv", "row 9", "'profit'"))
    assert count_studies(home) == 0

    study = launched(upload(app, "Your data", "mended.csv", offers().assign(note=1)), home)
    assert (study.name, study.problem.k, study.method("sfge").samples) == ("Mine", 3, 4)


def test_a_second_file_brings_new_guesses(home):
    app = with_data(offers().drop(columns="profit"))
    app = upload(app, "Outcomes (optional)", "profits.csv", offers()[["week", "offer", "profit"]])
    study = launched(app, home)
    assert (study.problem.benefits, study.data.inputs) == ("profit", ("reach", "price"))


def test_an_ambiguous_number_is_shown_as_unclear_until_its_control_settles_it(home):
    app = with_data(offers()[["week", "offer"]].assign(reach="1,234", profit=range(300)))
    assert app.dataframe[0].value.loc["Read as"].tolist() == ["NUMBER", "TEXT", "UNCLEAR", "NUMBER"]
    assert "1,234" in shown(app.warning[0].value)
    assert "Set “Decimal mark: Point (1,234.5)” for the first" in shown(app.warning[0].value)
    assert "Decimal mark" not in [one.label for one in app.expander[0].selectbox]
    app = enter(app.selectbox, "Decimal mark", ",")
    assert not app.warning
    assert app.dataframe[0].value.loc["Row 2", "reach"] == "1.234 (from 1,234)"
    assert launched(app, home).data.decimal == ","


def test_one_workbook_can_give_both_files(home):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        offers().drop(columns="profit").to_excel(writer, sheet_name="before", index=False)
        offers()[["week", "offer", "profit"]].to_excel(writer, sheet_name="after", index=False)
    app = upload(with_data(book.getvalue(), "book.xlsx"), "Outcomes (optional)", "book.xlsx", book.getvalue())
    study = launched(app, home)
    assert (study.problem.benefits, study.data.inputs) == ("profit", ("reach", "price"))


def test_an_unreadable_file_gets_one_message(home):
    (message,) = errors(with_data(b"PK\x03\x04 and no more", "broken.xlsx"))
    assert "broken.xlsx" in message


def test_columns_with_hostile_names_are_bound_as_they_are(home):
    frame = offers().assign(size=1).set_axis(["week", *HOSTILE, "size"], axis=1)
    app = enter(with_data(frame).multiselect, "Item", ["=1+1"])
    study = launched(enter(app.multiselect, "Benefits", ["a.b"]), home)
    assert (study.data.item, study.data.inputs) == (("=1+1",), ("<b>", "[a](b)", "size"))


def test_a_method_twice_with_the_second_as_baseline_and_a_sweep(home):
    app = enter(choose(with_data(offers()), "pfl").number_input, "Versions to compare", 2)
    app = enter(app.selectbox, "Predictor", "mlp", nth=1)
    app = enter(app.text_input, "Hidden units", "8, 4")
    app = enter(app.selectbox, "Compare the others with", "pfl 2")
    app = enter(enter(app.selectbox, "Number to vary", "k").text_input, "Values to try", "1, 2")
    study = launched(app, home)
    assert [(method.label, method.predictor_name) for method in study.methods] == [
        ("pfl 2", "mlp"),
        ("pfl", "linear"),
    ]
    assert (study.methods[0].predictor.hidden, study.sweep) == ((8, 4), {"k": (1, 2)})


def test_a_preset_fills_the_options_that_were_left_alone(home):
    app = enter(choose(with_data(offers()), "sfge").selectbox, "Recipe", "paper")
    assert launched(app, home).method("sfge").samples == 1


def test_methods_that_do_not_fit_are_listed_with_the_reason_and_the_rest_have_a_form(home):
    app = choose(with_data(offers()), "pfl")
    unfit = tables(app)[0].set_index("Method")["Why not"].rename(lambda method: method.split("(")[-1][:-1])
    assert {"saa", "last"} <= set(unfit.index)
    assert unfit.str.startswith("it ").all()
    more = ["dpo", "nid", "aimle", "cave", "lava", "egl", "lancer"]
    app = enter(
        app.multiselect, "Methods to run", [name for name in METHODS if name not in (*unfit.index, *more)]
    )
    assert len(widget(app.multiselect, "Methods to run").options) == len(METHODS) - len(unfit) - len(more)
    app = enter(app.multiselect, "Methods from recent research", more)
    assert len(widget(app.selectbox, "Compare the others with").options) == len(METHODS) - len(unfit)


def test_quotas_are_set_for_the_groups_of_a_column(home):
    people = offers().drop(columns=["week", "offer"]).assign(region=["<b>", "town"] * 150)
    app = enter(with_data(people).selectbox, "What kind of decision is it?", "outreach")
    assert widget(app.multiselect, "Least shares").options == ["<b>", "town"]
    app = enter(enter(app.multiselect, "Least shares", ["<b>"]).number_input, "<b>", 0.4)
    assert launched(enter(app.number_input, "Rows per list", 30), home).problem.quotas == {"<b>": 0.4}


def test_a_custom_model_shows_its_variables_and_rows(home):
    wide = offers().head(60)[["reach", "price", "profit"]].set_axis(["x", "a", "b"], axis=1)
    app = enter(with_data(wide).selectbox, "What kind of decision is it?", "custom")
    app = upload(app, "Model", "pick.lp", MODEL)
    assert [frame.value["name"].tolist() for frame in app.dataframe[1:]] == [["a", "b"], ["room"]]
    study = launched(app, home)
    assert study.problem.model.endswith("/pick.lp")
    assert (study.problem.objective, study.data.inputs) == (("a", "b"), ("x",))


def test_a_column_named_after_a_models_row_is_its_right_hand_side(home):
    wide = offers().head(60)[["reach", "price"]].abs().set_axis(["x", "Room"], axis=1)
    app = enter(with_data(wide).selectbox, "What kind of decision is it?", "custom")
    app = enter(upload(app, "Model", "pick.lp", MODEL).number_input, "Penalty", 4.0)
    problem = launched(app, home).problem
    assert (problem.predict, problem.objective) == (("rhs",), None)


def test_a_lists_key_names_the_decision_once_the_rows_are_not_a_list(home):
    people = offers().drop(columns=["week", "offer"]).assign(person=[f"p{row}" for row in range(300)])
    app = enter(with_data(people).segmented_control, "How are the rows arranged?", False)
    assert [widget(app.multiselect, label).value for label in ("One decision per", "Item")] == [
        ["person"],
        [],
    ]


def test_the_two_columns_that_name_an_edge_are_its_ends(home):
    edges = [("b", "a"), ("c", "b"), ("c", "a")]
    roads = pd.DataFrame([(day, *edge) for day in range(60) for edge in edges], columns=["day", "to", "from"])
    roads[["traffic", "minutes"]] = np.random.default_rng(0).uniform(1, 9, (180, 2))
    app = enter(with_data(roads).selectbox, "What kind of decision is it?", "shortest_path")
    problem = launched(enter(enter(app.text_input, "Start", "a").text_input, "End", "c"), home).problem
    assert (problem.tails, problem.heads) == ("from", "to")


@pytest.mark.parametrize(("column", "template"), [("minutes", "dispatch"), ("profit", "assignment")])
def test_pairs_are_matched_in_the_direction_that_their_column_suggests(home, column, template):
    pairs = [(day, worker, job) for day in range(60) for worker in "abc" for job in "xyz"]
    jobs = pd.DataFrame(pairs, columns=["day", "worker", "job"])
    jobs[["skill", column]] = np.random.default_rng(0).uniform(1, 9, (540, 2))
    assert launched(with_data(jobs), home).problem.name == template


def test_every_template_has_a_form_even_for_data_that_does_not_suit_it(home):
    app = with_data(sales())
    for name in TEMPLATES:
        app = enter(app.selectbox, "What kind of decision is it?", name)
        assert errors(app) == []
    app = enter(app.selectbox, "What kind of decision is it?", "knapsack")
    app = click(enter(app.pills, "Unknown when deciding", []), "Launch")
    assert len(errors(app)) == 1


QUICK = ("outreach", "restaurant", "set-cover")


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in EXAMPLES]
)
def test_a_copy_launched_untouched_is_the_same_study(home, name):
    if not EXAMPLES[name].available:
        pytest.skip("the example's package is not installed")
    contents = EXAMPLES[name].files()
    original = get_study(home, launch(home, read_study(contents["study.toml"]), Files(contents=contents)))
    copy = launched(visit("new", copy=original.id), home)
    assert copy.to_dict() == original.study.to_dict() | {"name": f"{original.study.name} (copy)"}


def test_a_study_of_the_default_methods_can_be_copied_and_its_losses_changed(home):
    original = launched(with_data(offers()), home)
    assert launched(visit("new", copy=1), home).method("auto") == original.method("auto")
    app = enter(visit("new", copy=1).multiselect, "Train for the decision with", ["sfge", "spo+"])
    assert launched(app, home).method("auto").losses == ("sfge", "spo+")


def test_a_stray_entry_in_a_list_of_numbers_is_refused_by_name(home):
    app = enter(with_data(offers()).selectbox, "Number to vary", "k")
    assert errors(click(app, "Launch"))[0].startswith("Values to try: “How many to choose” must be")
    (message,) = errors(click(enter(app.text_input, "Values to try", "1, two"), "Launch"))
    assert (
        message == "Values to try: “How many to choose” must be a list of different numbers, not [1, 'two']."
    )
    assert any("'two' is not a number" in shown(caption.value) for caption in app.caption)
    assert launched(enter(app.text_input, "Values to try", "1\t2"), home).sweep == {"k": (1, 2)}


def test_a_word_among_a_parameters_numbers_is_not_taken_for_a_column(home):
    app = enter(with_data(offers()).selectbox, "What kind of decision is it?", "knapsack")
    app = enter(enter(app.selectbox, "Weights: given as", "A number per item").text_input, "Weights", "reach")
    (message,) = errors(click(app, "Launch"))
    assert message.startswith("Weights: must be a number")
    assert message.endswith("not ['reach'].")


def test_todays_rule_can_lead_the_usual_methods(home):
    usual = launched(with_data(offers()), home).methods
    rule, *others = launched(enter(with_data(offers()).multiselect, "Column", ["price"]), home).methods
    assert (rule.name, tuple(others)) == ("rule", usual)


@pytest.mark.parametrize(
    ("text", "told"), [("1,500", True), ("2,5", True), ("2, 5", False), ("1,2,3", False)]
)
def test_a_comma_that_may_belong_to_one_number_is_pointed_out(home, text, told):
    app = enter(enter(with_data(offers()).selectbox, "Number to vary", "k").text_input, "Values to try", text)
    assert any("without a comma" in caption.value for caption in app.caption) == told


def weeks_of_15():
    """Simulated: 30 weeks of the same 15 customers."""
    rows = pd.DataFrame(
        {"week": np.arange(1, 31).repeat(15), "customer": [f"C{n:03}" for n in range(1, 16)] * 30}
    )
    return rows.assign(spend=np.random.default_rng(0).uniform(1, 99, 450), benefit=np.arange(450) % 7)


def test_a_repeated_key_is_named_by_its_rows_and_not_launched(home):
    app = with_data(weeks_of_15().iloc[[*range(101), *range(100, 450)]])
    assert "rows 102 and 103" in shown(app.info[0].value)
    assert "rows 102 and 103" in errors(click(app, "Launch"))[0]
    assert count_studies(home) == 0


@pytest.mark.parametrize("quick_cells", [200_000, 0])
def test_a_limit_that_rules_nothing_out_is_told_before_the_launch(home, monkeypatch, quick_cells):
    monkeypatch.setattr("app.forms.review._QUICK_CELLS", quick_cells)
    app = with_data(weeks_of_15())
    widget(app.number_input, "How many to choose").set_value(50.0)
    app = click(app, "Launch")
    assert "is 50, but no decision has more than 15 items" in shown(app.warning[0].value)
    assert count_studies(home) == 0
    click(app, "Launch anyway")
    assert count_studies(home) == 1


def test_a_sweeps_largest_limit_is_checked_too(home):
    app = enter(with_data(weeks_of_15()).selectbox, "Number to vary", "k")
    assert "is 20, but" in shown(enter(app.text_input, "Values to try", "20, 2").warning[0].value)


def test_a_date_is_shown_as_it_was_understood(home):
    days = [f"{day:02}/{month:02}/2024" for month in range(3, 9) for day in range(4, 12)]
    app = with_data(pd.DataFrame({"date": days, "sold": range(48)}))
    assert "“Date order: Day first” or “Date order: Month first”" in shown(app.warning[0].value)
    app = enter(app.selectbox, "Date order", "month-first")
    assert app.dataframe[0].value.loc["Row 2"].tolist() == ["03 Apr 2024 (from 04/03/2024)", "0"]
