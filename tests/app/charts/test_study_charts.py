"""Charts are compiled to SVG, since Vega draws nothing for a mistake and says nothing either."""

import re
from types import SimpleNamespace
from xml.etree import ElementTree

import pandas as pd
import pytest

from app.charts.accuracy import error_against_quality, fitted_lines
from core.charts.attempts import attempts
from core.charts.curves import MOST_POINTS, curves
from core.charts.scenarios import Point, against_scenarios
from core.charts.style import method_colours, specification, to_svg
from core.charts.verdict import differences, gains, one_per_method
from core.decisions.kinds.registry import kind_of
from core.decisions.pictures.graph import draw, positions, visits
from core.evaluation.averages import Average
from core.evaluation.comparison import Comparison
from core.evaluation.contenders import Choice
from core.evaluation.metrics import REGRET
from core.evaluation.scale import Scale
from core.evaluation.verdict import Verdict
from core.predictors.policy import Attempt
from core.problems.display import Display

COLOURS = method_colours(["base", "a.b", "x[0]"])
POINTS = [Point("a.b", None, 2.0), Point("x[0]", 1, 4.0), Point("x[0]", 5, 3.0), Point("x[0]", 25, 1.0, True)]
ENDS = ("tails", "heads")
DECISION = pd.DataFrame(
    {
        "item": ["a.b", "x[0]", "c", "d"],
        "decision": [1, 1, 0, 0],
        "best": [1.0, 0.0, 1.0, 0.0],
        "predicted_costs": [1.0, 2.0, 3.0, 4.0],
        "true_costs": [1.0, 5.0, 3.0, 4.0],
        "tails": ["s", "m", "m", "s"],
        "heads": ["m", "t", "u", "t"],
    }
)


def decision_kind(*shown, **options):
    template = SimpleNamespace(display=Display(*shown, **options), predict=("costs",), schedules=False)
    return kind_of(template, DECISION["decision"])


def picture(*shown, **options):
    return decision_kind(*shown, **options).picture(DECISION, COLOURS["a.b"])


def marks(chart, kind):
    root = ElementTree.fromstring(to_svg(specification(chart)))
    return [
        mark for group in root.iter() if f"mark-{kind} role-mark" in group.get("class", "") for mark in group
    ]


def test_a_lower_regret_is_a_gain_and_its_interval_turns_with_it():
    compared = [Comparison("a", None, -3, -5, -1, "better"), Comparison("x", 5, reason="it failed")]
    frame = gains(Verdict({}, "base", None, compared, None, "", []), {"a": "a.b", "x": "x[0]"})
    assert frame[["gain", "least", "most", "outcome"]].to_numpy().tolist() == [[3, 1, 5, "better"]]
    chart = differences(frame, "base", COLOURS, Scale("euros", "euros saved", "week", 7))
    assert [mark.get("fill") for mark in marks(chart, "symbol")] == [COLOURS["base"], COLOURS["a.b"]]
    assert [mark.text for mark in marks(chart, "text")] == ["base: the baseline", "a.b: better"]


def test_where_no_method_gains_the_axis_still_has_round_numbers():
    frame = gains(
        Verdict({}, "base", None, [Comparison("a", None, 0, 0, 0, "unclear")], None, "", []), {"a": "a.b"}
    )
    drawn = differences(frame, "base", COLOURS, Scale("euros", "euros saved", "week", 7)).to_dict()
    assert drawn["layer"][1]["encoding"]["x"]["scale"]["domain"] == [-1, 1]


def test_the_pages_chart_has_one_number_of_scenarios_for_each_method():
    compared = [Comparison(label, count, -1) for label in "ab" for count in (1, 25, 5)]
    verdict = Verdict({}, "base", None, compared, None, "", [], alternative=Choice("b", 5, 1))
    assert [(one.label, one.scenarios) for one in one_per_method(verdict).comparisons] == [
        ("a", 25),
        ("b", 5),
    ]


def test_the_candidates_are_drawn_best_first_with_their_shares():
    chart = attempts([Attempt("a line", 3, 0), Attempt("trees", 1, 1)], Scale("cost", "saved", "week", 7))
    assert [mark.text for mark in marks(chart, "text")] == ["Chosen, 100%: trees", "A line"]


def test_equal_methods_do_not_hide_each_other():
    equal = [Point(label, count, 2.0) for label, count in zip("abcd", [None, None, 5, 5], strict=True)]
    chart = against_scenarios(equal, method_colours("abcd"), "Regret")
    under, over = marks(chart, "rule")
    dash, gap = map(float, over.get("stroke-dasharray").split(","))
    shift = float(under.get("stroke-dashoffset", 0)) - float(over.get("stroke-dashoffset"))
    assert dash <= shift <= gap
    large, small = (float(re.match(r"M([\d.]+)", mark.get("d"))[1]) for mark in marks(chart, "symbol"))
    assert large >= small + 2


@pytest.mark.parametrize("log", [False, True])
def test_each_scenario_count_is_a_point_and_one_that_hit_the_limit_has_another_shape(log):
    chart = against_scenarios(POINTS, COLOURS, "Regret", log=log)
    one, five, many = (mark.get("d") for mark in marks(chart, "symbol"))
    assert one == five != many
    assert [mark.get("stroke") for mark in marks(chart, "rule")] == [COLOURS["a.b"]]


def test_a_method_keeps_its_colour_in_every_chart():
    lines = pd.DataFrame({"method": "x[0]", "input": [0.0, 1.0], "prediction": [0.0, 1.0]})
    points = lines.rename(columns={"prediction": "target"})
    curve = pd.DataFrame(
        {"method": "x[0]", "run": 1, "seed": 0, "epoch": [1, 2], "validation": [2, 1], "measure": "loss"}
    )
    averages = [Average("x[0]", 25, {}, mean=1.0, sd=0.0, seeds=1, not_done={}, runs=[1])]
    drawn = [
        *marks(error_against_quality(averages, averages, REGRET, COLOURS, "Regret"), "symbol"),
        *marks(fitted_lines(points, lines, ("a.b", "y"), COLOURS), "line"),
        *marks(curves(curve, COLOURS), "line"),
    ]
    assert [mark.get("stroke") for mark in drawn] == [COLOURS["x[0]"]] * 3


def test_long_curves_are_thinned_and_none_is_dropped():
    points = pd.DataFrame({"run": range(40)}).merge(pd.DataFrame({"epoch": range(500)}), how="cross")
    kept = curves(points.assign(method="base", seed=0, validation=1.0, measure="regret"), COLOURS).data
    assert kept["run"].nunique() == 40
    assert len(kept) <= MOST_POINTS


def test_a_decision_tells_apart_who_chose_each_item():
    assert (
        decision_kind()
        .overlap(DECISION)
        .endswith("chose 2 and hindsight would have chosen 2. They have 1 in common.")
    )
    assert len({mark.get("fill") for mark in marks(picture(), "symbol")}) == 4
    assert len({mark.get("stroke") for mark in marks(picture("route", ends=ENDS), "rule")}) == 4
    assert len(marks(picture(amounts=True), "rect")) == 2 * 3


def test_an_agent_and_a_task_of_one_name_are_two_nodes():
    assert len(marks(picture("matching", ends=ENDS), "symbol")) == 2 + 3


def test_nodes_stand_in_columns_by_their_steps_from_the_start_and_cycles_are_placed_too():
    placed = positions([("s", "a"), ("s", "b"), ("a", "t"), ("b", "t"), ("x", "y"), ("y", "x")])
    assert placed == {"s": (0, 0), "a": (1, -0.5), "b": (1, 0.5), "t": (2, 0), "x": (3, 0), "y": (4, 0)}


def test_round_numbers_on_an_axis_have_no_exponent():
    tens = [point._replace(mean=10 * point.mean) for point in POINTS]
    drawing = against_scenarios(tens, COLOURS, "Regret")
    labels = {text.strip() for text in ElementTree.fromstring(to_svg(specification(drawing))).itertext()}
    assert {"10", "20", "30", "40"} <= labels


def test_a_round_trip_is_drawn_in_the_best_order_without_the_edges_that_nobody_takes():
    assert visits([("a", "c"), ("b", "d"), ("b", "c"), ("a", "d")]) == ["a", "c", "b", "d"]
    edges = ["ab", "bc", "cd", "de", "ea", "ac", "bd", "ce", "be"]
    frame = pd.DataFrame([(edge, *edge) for edge in edges], columns=["item", "tail", "head"])
    frame = frame.assign(best=[1, 1, 1, 1, 1, 0, 0, 0, 0], decision=[0, 1, 0, 1, 1, 1, 1, 0, 0])
    drawing = draw(frame, Display("round_trip", ends=("tail", "head")))
    assert len(marks(drawing, "rule")) == 7
    assert len(marks(drawing, "symbol")) == 5
    sides = [mark.get("text-anchor") for mark in marks(drawing, "text")]
    assert sides == [
        "middle",
        "start",
        "start",
        "end",
        "end",
    ]  # clockwise from the top, and outside the circle
