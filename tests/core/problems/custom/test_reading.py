import numpy as np
import pulp
import pyomo.environ as pyo
import pytest

from core.problems.custom import describe
from core.problems.custom.matching import matched_model
from core.tables import Files
from tests.core.problems.cases.custom import WORKSHOP
from tests.refusals import refused

MPS = "NAME m\nROWS\n N obj\n L cap\nCOLUMNS\n x obj 1 cap 1\nRHS\n RHS cap 4\n{}ENDATA\n"

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # PuLP announces its next version


def by_pyomo(path, maximise, labels=True):
    model = pyo.ConcreteModel()
    model.x = pyo.Var([(1, "a b"), (2, "c-d")], domain=pyo.Binary)
    first, second = model.x.values()
    model.goal = pyo.Objective(
        expr=3 * first - 4 * second + 7, sense=pyo.maximize if maximise else pyo.minimize
    )
    model.room_left = pyo.Constraint(expr=2 * first + 5 * second <= 6)
    model.write(str(path), io_options={"symbolic_solver_labels": labels})


def by_pulp(path, maximise):
    model = pulp.LpProblem("m", pulp.LpMaximize if maximise else pulp.LpMinimize)
    first, second = pulp.LpVariable.dicts("x", [(1, "a b"), (2, "c-d")], cat="Binary").values()
    model += 3 * first - 4 * second
    model += 2 * first + 5 * second <= 6, "room left"
    (model.writeLP if path.suffix == ".lp" else model.writeMPS)(str(path))


def matched(content, name="m.lp", sense=None, variables=(), rows=()):
    content = content.encode() if isinstance(content, str) else content
    return matched_model(Files(contents={name: content}), name, sense, variables, rows)


@pytest.mark.parametrize("maximise", [True, False])
@pytest.mark.parametrize("name", ["m.lp", "m.mps"])
@pytest.mark.parametrize(("write", "constant"), [(by_pyomo, 7), (by_pulp, 0)])
def test_files_of_pyomo_and_pulp_give_the_model_that_was_written(tmp_path, write, constant, name, maximise):
    write(tmp_path / name, maximise)
    model = matched_model(Files(tmp_path), name, None, ["x[2,c-d]", "X[1, a b]"], ["room left"])
    assert (model.maximise, model.constant, model.costs.tolist()) == (maximise, constant, [-4, 3])
    assert (model.matrix.toarray().tolist(), model.ceilings.tolist()) == ([[5, 2]], [6])
    assert (model.whole.tolist(), model.lower.tolist(), model.upper.tolist()) == ([1, 1], [0, 0], [1, 1])


def test_pulps_stand_in_for_a_blank_objective_is_no_variable(tmp_path):
    model = pulp.LpProblem("m", pulp.LpMaximize)
    model += pulp.LpVariable("x", 0) <= 1
    model.writeLP(str(tmp_path / "m.lp"))
    assert describe(Files(tmp_path), "m.lp")[0]["name"].tolist() == ["x"]


def test_pyomos_numbered_names_get_the_cure(tmp_path):
    by_pyomo(tmp_path / "m.lp", True, labels=False)
    with refused("unknown_name", "symbolic_solver_labels"):
        matched_model(Files(tmp_path), "m.lp", None, ["x[2,c-d]"], [])


def test_an_mps_file_without_a_sense_asks_for_it():
    with refused("missing_option", "sense"):
        matched(MPS.format(""), "m.mps")
    assert matched(MPS.format(""), "m.mps", sense="maximise").maximise


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_by_a_windows_editor_reads_the_same(encoding):
    text = WORKSHOP.decode().replace("chairs", "stühle").replace("\n", "\r\n")
    assert matched(text.encode(encoding), "M.LP", variables=["Stühle"]).costs.tolist() == [3, 5, 2, -1.5]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("m.lp", " \n", refused("no_data", file="m.lp")),
        ("m.lp", "min\nst\nend", refused("no_data", "no variables")),
        ("m.csv", "a,b", refused("unreadable_file", ".lp or .mps")),
        ("m.mps", "a,b\n1,2\n", refused("unreadable_file", "MPS")),
        ("m.lp", b"\x1f\x8b\x08\x00\x81\x8d\x00\x90\x9d", refused("unreadable_file")),
        ("m.lp", "max\n x\nst\n c: x <= y\nend", refused("unreadable_file", "line 4", "a number")),
        ("m.lp", "max\n x\nst\n c: x + 2 <= 4\nend", refused("unreadable_file", "line 4", "constant")),
        ("m.lp", "max\n x\nst\n c: x <= 4\n", refused("unreadable_file", "expected `end`")),
        ("m.mps", MPS.format("").replace("obj 1 cap", "obj 1 cup"), refused("unreadable_file", "cup")),
        ("m.lp", "min\n x + [ x^2 ] / 2\nst\n c: x >= 1\nend", refused("bad_model", "quadratic")),
        ("m.lp", "min\n x\nst\n c: x + [ x^2 ] >= 1\nend", refused("unreadable_file", "quadratic")),
        (
            "m.lp",
            "min\n x\nst\n c: x >= 1\nbounds\n 2 <= x <= 5\nsemi-continuous\n x\nend",
            refused("bad_model", "semi-continuous"),
        ),
        (
            "m.lp",
            "min\n x\nst\n c: x + y >= 1\nsos\n s: S1 :: x:1 y:2\nend",
            refused("unreadable_file", "SOS"),
        ),
        (
            "m.lp",
            "min\n x\nst\n c: x >= 0\nbounds\n 0.2 <= x <= 0.8\ngeneral\n x\nend",
            refused("no_optimum", "'x'"),
        ),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_with_the_cause(name, content, expected):
    with expected as refusal:
        matched(content, name, sense="minimise")
    assert "/tmp" not in str(refusal.value)


INDEXED = "max\n x(1) + 2 x(2) + 3 x(11) + 4 y(1)\nst\n r_l_a_: x(1) >= 0\n r_u_a_: x(1) <= 1\nend"


def test_items_may_be_the_indices_of_one_variable():
    model = matched(INDEXED, variables=["2", "1"])
    assert (model.variables, model.costs.tolist()) == (("2", "1", "x(11)", "y(1)"), [2, 1, 3, 4])


@pytest.mark.parametrize(
    ("names", "refusal"),
    [
        ({"variables": ["x_1", "x_22"]}, refused("unknown_name", "'x_22'", "mean 'x(2)'")),
        ({"variables": ["1"]}, refused("ambiguous", "'x(1)'", "'y(1)'")),
        ({"variables": ["x_1", "x[1]"]}, refused("bad_option", "both name")),
        ({"rows": ["a"]}, refused("ambiguous", "'r_l_a_'", "'r_u_a_'")),
    ],
)
def test_a_name_without_exactly_one_match_is_refused(names, refusal):
    with refusal:
        matched(INDEXED, **names)


def test_a_range_has_no_right_hand_side_to_predict():
    with refused("bad_model", "'cap'", "from 1", "to 4"):
        matched(MPS.format("RANGES\n RNG cap 3\n"), "m.mps", "minimise", rows=["cap"])


def test_describe_lists_the_variables_and_rows():
    variables, rows, sense = describe(Files(contents={"w.lp": WORKSHOP}), "w.lp")
    assert sense == "maximise"
    assert variables.to_numpy().tolist()[1:3] == [["tables", "whole", 0, 8, 5], ["shelves", "real", 0, 12, 2]]
    assert rows["name"].tolist() == ["wood", "hours", "orders", "display"]
    np.testing.assert_array_equal(rows["upper"], [30, 20, np.nan, 1])
