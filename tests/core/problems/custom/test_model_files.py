"""Files as modelling tools write them, and as people mistype them.

The files in `models` that are named after a tool were written by gurobipy 14.0, OR-Tools 9.15, PuLP 3.3 and Pyomo 6.11.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from core.problems.custom import Custom
from core.problems.custom.matching import matched_model
from core.problems.custom.reading import read_model
from core.problems.template import Setup
from core.tables import Files
from tests.core.problems.cases import batch
from tests.refusals import refused

MODELS = Files(Path(__file__).parent / "models")


def typed(objective="x + y", row="x + y <= 9", rest=""):
    text = f"Maximize\n gain: {objective}\nSubject To\n room: {row}\n{rest}\nEnd\n"
    return read_model(Files(contents={"m.lp": text.encode()}), "m.lp")


def optimum(files, name, with_highs=False, **costs):
    problem = Custom(model=name).build(Setup(items=tuple(costs), files=files))
    truth = batch([len(costs)], objective=list(costs.values()))
    decisions = problem.solve_with_highs(truth) if with_highs else problem.solve(truth)
    return problem.outcome(decisions, truth).objective[0]


@pytest.mark.parametrize("ending", ["lp", "mps"])
@pytest.mark.parametrize("tool", ["gurobi", "ortools", "pulp", "pyomo"])
def test_each_tools_file_gives_the_model_that_was_written(tool, ending):
    """Maximise 3 x[a] + 5 x[b] + z + 2 gen + 4 bin + 7, whose optimum OR-Tools gives as 54. PuLP drops the 7."""
    name = f"{tool}.{ending}"
    model = matched_model(MODELS, name, None, ["x[a]", "x[b]", "z", "gen", "bin"], ["wood[1,oak]"])
    assert model.costs[:5].tolist() == model.costs[model.costs != 0].tolist() == [3, 5, 1, 2, 4]
    assert model.whole[:5].tolist() == [True, True, False, False, True]
    assert model.lower[:5].tolist() == [0, 0, -np.inf, 0, 0]
    assert model.upper[:5].tolist() == [np.inf, np.inf, 5, 2.5, 1]
    assert (model.matrix.toarray()[0, :5].tolist(), model.ceilings[0]) == ([2, 5, 1, 1, 1], 30)
    assert optimum(MODELS, name, z=1) == pytest.approx(47 if tool == "pulp" else 54)


@pytest.mark.parametrize("name", ["one_line_sense.mps", "pyomo_integers.mps"])
def test_the_workshop_is_maximised_with_fifteen_chairs(name):
    assert optimum(MODELS, name, chairs=3, tables=5) == 45


@pytest.mark.parametrize(("old", "new"), [(b"\n", b"  \n"), (b"\n ", b"\n\t"), (b"z <= 5", b"z\0 <= 5")])
def test_or_tools_missing_lower_bound_is_read_however_the_file_is_padded(old, new):
    model = read_model(Files(contents={"m.lp": MODELS.read("ortools.lp").replace(old, new)}), "m.lp")
    assert model.lower.tolist() == [0, 0, -np.inf, 0, 0]


def test_pyomos_integers_are_whole_and_have_no_upper_bound():
    model = read_model(MODELS, "pyomo_integers.mps")
    assert (model.whole.tolist(), model.upper.tolist()) == ([True, True], [np.inf, np.inf])


@pytest.mark.parametrize(
    ("section", "maximise"),
    [("OBJSENSE MINIMIZE", False), ("objsense maximise", True), ("OBJSENSE\n* the goal\n    MAX", True)],
)
def test_every_spelling_of_the_sense_is_read(section, maximise):
    text = MODELS.read("one_line_sense.mps").replace(b"OBJSENSE MAXIMIZE", section.encode())
    assert read_model(Files(contents={"m.mps": text}), "m.mps").maximise is maximise


def test_an_unknown_sense_is_refused():
    text = MODELS.read("one_line_sense.mps").replace(b"MAXIMIZE", b"MOST")
    with refused("bad_model", "'MOST'"):
        read_model(Files(contents={"m.mps": text}), "m.mps")


def test_gurobis_names_and_constant_are_read():
    model = read_model(MODELS, "gurobi_indexed.lp")
    assert (model.variables, model.constant) == (("x[a]", "x[b]", "z", "b"), 7)
    names = ("x[New_York]", "x[c-d]", "x[km/h]", "x[a_b]", "x[-1]", "a-b", "on", "idle")
    assert read_model(MODELS, "gurobi_names.lp").variables == names


def test_a_variable_called_constant_stays_unless_it_is_fixed_at_one():
    assert typed("x + y + Constant").variables == ("x", "y", "Constant")


def test_brackets_and_commas_are_refused_with_their_lines():
    with refused("bad_model", "'(chairs'", "line 5", "'tables)'", "'chairs,'", "line 7"):
        read_model(MODELS, "brackets.lp")


@pytest.mark.parametrize(
    ("parts", "refusal"),
    [
        ({"objective": "x/2 + y"}, refused("bad_model", "'x/2'", "line 2")),
        ({"row": "x/y <= 9"}, refused("bad_model", "'x/y'", "line 4")),
        ({"row": "x÷2 + y <= 9"}, refused("bad_model", "'x÷2'", "line 4")),
        ({"row": "2(x) + y <= 9"}, refused("bad_model", "'(x)'", "line 4")),
        ({"row": "x² + y <= 9"}, refused("bad_model", "'x²'", "line 4")),
        ({"row": "x\N{EN DASH}y <= 9"}, refused("bad_model", "line 4")),
        ({"objective": "x + y;"}, refused("bad_model", "'y;'", "line 2")),
        ({"rest": "General\n x,y"}, refused("bad_model", "'x,y'", "line 6")),
        ({"rest": "General\n X"}, refused("bad_model", "line 6", "'X'", "mean 'x'")),
        (
            {"objective": "x + y + chairs", "rest": "Bounds\n chair <= 4"},
            refused("bad_model", "line 6", "mean 'chairs'"),
        ),
        ({"row": "x[a] y <= 9", "rest": " next: x >= 0"}, refused("unreadable_file", "line 4")),
        ({"row": "x <= y[a]"}, refused("unreadable_file", "`y[a]`")),
    ],
)
def test_a_slip_does_not_become_a_new_variable(parts, refusal):
    with refusal:
        typed(**parts)


@pytest.mark.parametrize("name", ["km/h", "x(1,2)", "x_(1,_'a')", "area_m²", "x_1,a_", "R&D", "x[1/2]"])
def test_an_unusual_name_is_no_slip(name):
    assert typed(f"x + y + 2 {name}").variables == ("x", "y", name)


@pytest.mark.parametrize("term", ["2\N{MULTIPLICATION SIGN}x", "2 \N{MULTIPLICATION SIGN} x", "2·x", "2*x"])
def test_a_multiplication_sign_is_read(term):
    model = typed(f"{term} + y")
    assert (model.variables, model.costs.tolist()) == (("x", "y"), [2, 1])


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [("-2 <= x <= 5", [0, 1]), ("x free", [0, 1]), ("x = 1", [1, 1]), ("x <= 0", [0, 0])],
)
def test_a_binary_variable_is_0_or_1_within_its_bounds(bounds, expected):
    model = typed(rest=f"Bounds\n {bounds}\n y <= 5\nBinary x\nGeneral\n y")
    assert ([model.lower[0], model.upper[0]], model.upper[1]) == (expected, 5)


@pytest.mark.parametrize("name", ["gen", "bin", "binary", "general", "bounds", "end", "max", "st"])
def test_a_variable_may_be_named_like_a_heading(name):
    rest = f"bounds\n {name} <= 5\ngeneral\n {name}\n x\nbinary\n y"
    model = typed(f"x + y + 2 {name}", rest=rest)
    assert (model.variables, model.upper.tolist()) == (("x", "y", name), [np.inf, 1, 5])
    assert model.whole.all()


def large_model(rng, size):
    """A MILP with a known feasible point near `size`, the costs, and what that point costs."""
    point, costs = np.round(rng.uniform(0.1, 1, 4) * size), rng.normal(0, 5, 4).round(2)
    rows = [*rng.uniform(-3, 9, (3, 4)).round(2), np.ones(4)]
    lines = [
        " ".join(f"{entry:+} {name}" for entry, name in zip(row, "abcd", strict=True))
        + f" {sign} {row @ point}"
        for row, sign in zip(rows, ["=", "<=", ">=", "<="], strict=True)
    ]
    text = "\n".join(["min", " a", "st", *lines, "general", " a b c", "end"])
    return Files(contents={"m.lp": text.encode()}), dict(zip("abcd", costs, strict=True)), costs @ point


@pytest.mark.parametrize("with_highs", [False, True])
@pytest.mark.parametrize("size", [1e6, 1e7, 1e9])
def test_a_feasible_model_with_whole_variables_in_the_millions_is_solved(size, with_highs):
    rng = np.random.default_rng(0)
    for _ in range(8):
        files, costs, known = large_model(rng, size)
        assert optimum(files, "m.lp", with_highs, **costs) <= known + 1e-12 * abs(known)


def test_a_huge_bound_does_not_let_a_big_m_row_leak():
    text = MODELS.read("big_m.lp").replace(b"Bounds", b" spare: x + y + z <= 1e11\nBounds")
    assert optimum(Files(contents={"m.lp": text}), "m.lp", True, x=3) == 16


def test_highs_that_other_code_started_on_several_threads_still_solves():
    script = (
        "import highspy; from tests.core.problems.custom.test_model_files import MODELS, optimum;"
        "own = highspy.Highs(); own.silent(); own.setOptionValue('threads', 2);"
        "own.readModel(str(MODELS.folder / 'big_m.lp')); own.run();"
        "print(own.getObjectiveValue(), optimum(MODELS, 'big_m.lp', True, x=3))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, text=True)
    assert done.stdout.split() == ["16.0", "16.0"]
