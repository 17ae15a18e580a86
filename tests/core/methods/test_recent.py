"""The recent methods' gradients, against closed forms and finite differences."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

import dflboard
from core.data.task import Task
from core.errors import Key
from core.examples import pyepo
from core.examples.registry import EXAMPLES
from core.methods.egl import Egl
from core.methods.lancer import Surrogate
from core.methods.loop import Training
from core.methods.method import Situation
from core.methods.neighbours import nearest, with_neighbours
from core.methods.registry import METHODS
from core.predictors.least_squares import least_squares
from core.predictors.scaling import Scaling
from core.runs.prepare import prepare
from core.study.file import parse_study
from core.tables import Files
from tests.core.methods.small_studies import (
    ordering,
    packing,
    parts,
    picking,
    prepared,
    sharing,
    tasks,
)
from tests.core.methods.test_objective import PICK, PREDICTED, TRUE, TWO, UNIT, choosing, gradient  # noqa: F401
from tests.refusals import refused

# ruff: noqa: F811  `gradient` is a fixture


def training_on(task):
    scaling = Scaling.of(task)
    start = least_squares(task.features, task.targets, scaling)
    return Training(task, scaling, start, np.random.default_rng(0), lambda step: None)


def differences(function, point, step=1e-6):
    moves = step * np.eye(point.size).reshape(-1, *point.shape)
    return np.reshape([function(point + move) - function(point - move) for move in moves], point.shape) / (
        2 * step
    )


def unit(vector):
    return vector / np.linalg.norm(vector)


def small(tables, files):
    return tasks(tables, **{name.removesuffix(".csv"): file for name, file in files.items()})[0]


def example(name):
    return prepare(parse_study(EXAMPLES[name].study), Files(contents=EXAMPLES[name].data())).tasks()[0]


def battery():
    problem = {"template": "battery", "power": 1, "energy": 2, "wear": 0.2}
    return choosing(problem, np.random.default_rng(0).uniform(0, 3, (4, 6)))


def test_dpo(gradient):
    # The third never wins. The regret is 1 if the second does, which has the chance Φ(0.5 / √2σ).
    spread = np.sqrt(2) * 0.8 * UNIT
    slope = norm.pdf(0.5 / spread) / spread
    found = gradient("dpo", predicted=np.array([1, 1.5, -99]), samples=1_000, noise=0.8)
    assert found == pytest.approx([-slope, slope, 0], abs=0.07)  # three standard errors


@pytest.mark.parametrize(("loss", "by_decision"), [("regret", -TRUE), ("distance", [-1, 1, 0])])
def test_nid_is_the_chain_rule_through_the_projection(gradient, loss, by_decision):
    expected = differences(lambda scores: by_decision @ unit(scores - scores.mean()), PREDICTED)
    assert gradient("nid", loss=loss) == pytest.approx(expected)


def test_aimle_is_imle_with_a_shift_by_the_norms(gradient):
    shift = 2 * np.linalg.norm(PREDICTED) / np.linalg.norm(TRUE)
    assert gradient("aimle", shift=2, noise=1e-9) == pytest.approx(np.array([-1, 1, 0]) / shift)


@pytest.mark.parametrize(("first", "changes", "last"), [(0.05, 1, 0.55), (5, 1, 4.5), (5, 3, 5.5)])
def test_aimle_raises_its_shift_while_too_few_entries_change(first, changes, last):
    # A shift above 1.61 changes two entries, and a smaller one none.
    training = training_on(task := choosing(PICK, TRUE[None]))
    of = METHODS["aimle"](shift=first, changes=changes, step=0.1, noise=1e-9).gradient(training)
    for _ in range(5):
        of(task, PREDICTED[None])
    assert training.figures["last_shift"] == pytest.approx(last)


def test_pointwise_ltr(gradient):
    assert gradient("ltr", TWO, kind="pointwise") == pytest.approx(2 * (PREDICTED - TRUE) / UNIT / 3)


def test_pairwise_ltr(gradient):
    # The first is best. It trails the second, and leads the third by 0.5, which is 0.61 deviations.
    predicted = np.array([2, 2.5, 1.5])
    assert gradient("ltr", TWO, predicted, kind="pairwise", margin=0.5) == pytest.approx([-0.5, 0.5, 0])
    assert gradient("ltr", TWO, predicted, kind="pairwise", margin=0.7) == pytest.approx([-1, 0.5, 0.5])


def test_lava(gradient):
    # The same choice: every other item is an adjacent vertex.
    predicted = np.array([2, 2.5, 1.5])
    assert gradient("lava", predicted=predicted, margin=0.5) == pytest.approx([-1, 1, 0])
    assert gradient("lava", predicted=predicted, margin=0.7) == pytest.approx([-2, 1, 1])


def test_cave(gradient):
    # The cone holds the scores in which the first is greatest. The nearest of them averages the first two.
    predicted, projection = np.array([1, 2.5, 1.25]), np.array([1.75, 1.75, 1.25])
    expected = differences(lambda scores: 1 - unit(scores) @ unit(projection), predicted)
    assert gradient("cave", predicted=predicted, inward=0) == pytest.approx(expected, abs=1e-4)


def test_cave_keeps_pushing_inside_the_cone_unless_it_is_exact(gradient):
    assert gradient("cave", predicted=TRUE, inward=0) == pytest.approx([0, 0, 0], abs=1e-4)
    first, *others = gradient("cave", predicted=TRUE)
    assert first < 0 < min(others)


@pytest.mark.parametrize(("name", "exact"), [("cave", {"inward": 0}), ("lava", {"margin": 0})])
@pytest.mark.parametrize(
    "task",
    [lambda: small(pyepo.grid_tables(side=3), pyepo.grid(8, side=3)), battery],
    ids=["grid", "battery"],
)
def test_on_a_linear_program_the_loss_is_0_exactly_where_the_decision_is_best(name, exact, task):
    task, rng = task(), np.random.default_rng(0)
    evaluate = METHODS[name](**exact).evaluator(training_on(task))
    tried = task.targets * rng.uniform(0.5, 1.5, (10, *task.targets.shape))
    losses, wrong = np.array([evaluate(task, one)[1]() for one in tried]), task.regret(tried) > 1e-9
    assert 0 < wrong.mean() < 1
    np.testing.assert_array_equal(losses > 1e-8, wrong)


@pytest.mark.parametrize(
    ("table", "task"),
    [
        ({"name": "lava"}, battery),
        ({"name": "cave", "inward": 0}, battery),
        ({"name": "odece"}, lambda: parts(packing)[0]),
        ({"name": "odece"}, lambda: parts(sharing)[0]),
        ({"name": "odece"}, lambda: example("set-cover")),
    ],
)
def test_the_gradient_is_that_of_the_value(table, task):
    training = training_on(task := task())
    options = {key: value for key, value in table.items() if key != "name"}
    evaluate, batch = METHODS[table["name"]](**options).evaluator(training), task.take(np.arange(2))
    predictions = np.roll(batch.targets, 1, axis=0) * np.random.default_rng(0).uniform(
        0.3, 1.5, batch.targets.shape
    )
    expected = differences(lambda moved: evaluate(batch, moved)[1]().sum(), predictions, step=1e-4)
    assert (size := np.abs(expected).max()) > 1e-4
    assert evaluate(batch, predictions)[0] == pytest.approx(expected, abs=size / 100)


def test_odece_on_a_knapsack_that_overflows():
    problem = {"template": "knapsack", "predict": "weights", "values": [3, 2, 1], "capacity": 4}
    task = choosing(problem, np.array([[3.0, 2.0, 1.0]]))
    # The predictions choose the first two, which look 0.5 under the capacity and are 1 over. Best are the outer two.
    predictions, of = (
        np.array([[2.0, 1.5, 2.5]]),
        METHODS["odece"](alpha=0.7, margin=0.1).gradient(training_on(task)),
    )
    rule_out, allow = 0.7 * expit(5 * (0.1 + 0.5 / UNIT)), 0.3 * expit(5 * (0.1 + 0.5 / UNIT))
    assert of(task, predictions)[0] * UNIT == pytest.approx([allow - rule_out, -rule_out, allow])


def test_odece_trains_an_unknown_outside_the_constraints_on_squared_error():
    contents, files = sharing()
    contents["problem"]["predict"] = ["values", "weights"]
    task = tasks(contents, **files)[0]
    training = training_on(task)
    slope = METHODS["odece"]().gradient(training)(task, task.targets + np.array([0.5, 0]))
    assert slope[:, 0] == pytest.approx(0.5 / training.scaling.scale[0] ** 2 / 2)


def test_a_higher_alpha_overfills_less_often():
    train, _, test = parts(packing)
    shares = []
    for alpha in (0.1, 0.5, 0.9):
        epochs = METHODS["odece"](alpha=alpha, learning_rate=0.1).descent(training_on(train))
        decisions = test.decide(next(islice(epochs, 8, None)).predict(test.features))
        shares.append(test.problem.outcome(decisions, test.truth).corrected.mean())
    assert shares[0] > shares[1] > shares[2]


@pytest.mark.parametrize(
    "family", ["weighted_mse", "directed_weighted_mse", "quadratic", "directed_quadratic"]
)
def test_egl_follows_the_loss_that_it_learned(family, monkeypatch):
    train, rng = parts(sharing)[0], np.random.default_rng(0)
    sides, rank = 1 + family.startswith("directed"), 1 if family.endswith("mse") else 4
    theta = rng.normal(size=(*train.targets.shape, sides, rank))
    monkeypatch.setattr(Egl, "_learn", lambda *_: theta)
    training, batch = training_on(train), train.take(np.array([1]))
    own = theta[slice(*train.features.offsets[1:3])]

    def loss(predictions):
        e = (predictions - batch.targets) / training.scaling.scale
        products = np.where(e[..., None] > 0, own[:, :, 0], own[:, :, -1]) * e[..., None]
        return ((products if rank == 1 else products.sum(axis=(0, 1))) ** 2).sum() + 0.3 * (e**2).sum()

    predictions = batch.targets + rng.normal(size=batch.targets.shape)
    found = Egl(family=family, floor=0.3, samples=1).gradient(training)(batch, predictions)
    assert found == pytest.approx(differences(loss, predictions), rel=1e-5)


@pytest.mark.parametrize("family", ["directed_weighted_mse", "directed_quadratic"])
def test_egl_learns_that_a_shortage_costs_more(family):
    training = training_on(train := parts(ordering)[0])  # a unit short costs 4, and one left over 1
    of = Egl(family=family, fit_epochs=40).gradient(training)
    assert -of(train, train.targets - 1).mean() > 2 * of(train, train.targets + 1).mean() > 0


def test_lancer_follows_its_network_which_learns_that_a_shortage_costs_more():
    train = parts(ordering)[0]
    surrogate, batch = Surrogate(training_on(train), 8), train.take(np.arange(5))
    surrogate.fit(40)
    errors = np.random.default_rng(0).normal(0, 0.3, batch.targets.shape)
    slope = surrogate.slope(batch, errors)

    def loss(errors):
        return surrogate.network.predict(surrogate._inputs(batch, errors)).sum()

    assert slope == pytest.approx(differences(loss, errors), abs=1e-6)
    assert -slope[errors < 0].mean() > 2 * slope[errors > 0].mean() > 0


def test_the_nearest_rows_are_those_of_one_hot_inputs():
    features = parts(picking)[0].features
    points = np.hstack([features.numbers, np.eye(features.levels)[features.codes[:, 0]]])
    expected = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1:4]
    np.testing.assert_array_equal(np.sort(nearest(features, 3)), np.sort(expected))


def test_neighbours_give_the_mean_values_and_the_mean_decision():
    # With the other two, the first's blends are (1.5, 2.5, 0.5) and (3, 1, 0.5). They pick the second and the first.
    blended = with_neighbours(choosing(PICK, np.array([TRUE, [0, 3, 0], [3, 0, 0]])), 2, 0.5).take(
        np.array([0])
    )
    assert blended.targets[0] == pytest.approx([2.25, 1.75, 0.5])
    assert blended.solutions[0] == pytest.approx([0.5, 0.5, 0])


def test_the_mean_of_no_offer_and_the_second_is_not_the_first():
    rows = pd.DataFrame({"week": np.arange(20), "x": np.arange(20.0), "sms": -1.0, "call": 1.0})
    problem = {"template": "offers", "benefits": ["sms", "call"], "costs": {"sms": 1, "call": 1}, "budget": 1}
    three = tasks({"data": {"features": "rows.csv", "instance": "week"}, "problem": problem}, rows=rows)[0]
    three = Task(three.problem, three.instances.take(np.arange(3)), np.array([[-1.0, 1], [-1, 3], [-1, -3]]))
    assert with_neighbours(three, 2, 0.5).solutions[0] == pytest.approx([0, 0.5])


def test_cave_is_not_for_amounts():
    template = dflboard.problem("battery", power=1, energy=2).template
    assert "yes-or-no" in METHODS["cave"].objection(Situation(template))


@pytest.mark.parametrize(
    ("case", "table", "refusal"),
    [
        (picking, {"name": "odece"}, refused("not_applicable", "constraint")),
        (ordering, {"name": "odece"}, refused("not_applicable", "constraint")),
        *(
            (packing, {"name": name}, refused("not_applicable", "linear objective"))
            for name in ("cave", "lava", "dpo", "nid", "aimle")
        ),
        (packing, {"name": "sfge", "neighbours": 5}, refused("not_applicable", keys=["neighbours"])),
        (picking, {"name": "dpo", "samples": 1}, refused("bad_option", at=("methods", 0, "samples"))),
    ],
)
def test_what_does_not_fit_is_refused_with_the_reason(case, table, refusal):
    contents, files = case()
    with refusal:
        prepared(contents | {"methods": [table]}, **files)


def test_too_large_a_decision_is_refused_before_training(monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_SOLVER_FREE", "5")
    contents, files = picking()
    with refused("past_limit", "'lava'", "8 items", "of 5"):
        prepared(contents | {"methods": ["lava"]}, **files)


def test_more_neighbours_than_rows_are_refused():
    with refused("too_little_data", "2 training", keys=[Key("neighbours", 2)]):
        with_neighbours(choosing(PICK, np.array(TWO)), 2, 0.5)


def test_a_models_helper_variables_count_towards_that_limit(monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_SOLVER_FREE", "23")
    task = battery()
    with refused("past_limit", "24 variables", "of 23"):
        METHODS["cave"]().gradient(training_on(task))(task, task.targets)


def test_too_many_rows_to_find_neighbours_in_are_refused(monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_NEIGHBOUR_ROWS", "3")
    with refused("past_limit", "4 rows", "of 3"):
        with_neighbours(battery(), 2, 0.5)


@pytest.mark.parametrize(("name", "outcome"), [("cave", None), ("lava", None), ("odece", np.dot)])
def test_a_solver_of_ones_own_shows_no_constraints(name, outcome):
    problem = dflboard.problem(solve=np.sign, sense="maximise", outcome=outcome)
    assert "needs the constraints" in METHODS[name].objection(Situation(problem.template))
