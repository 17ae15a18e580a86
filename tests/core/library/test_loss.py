"""`dflboard.torch.Loss`, and its contract with every registered method."""

import pickle

import numpy as np
import pandas as pd
import pytest
import torch

import dflboard
from core.library.batch_loss import first_training
from core.methods.loop import GradientMethod, ValuedMethod
from core.methods.method import Situation
from core.methods.registry import METHODS
from dflboard.torch import Loss
from tests.core.methods.small_studies import prepared
from tests.refusals import refused

RNG = np.random.default_rng(0)
TRUE, PREDICTED = torch.tensor(RNG.uniform(1, 5, (2, 12, 5)))
# The second has a known part in its objective, and the third has its unknowns in a constraint.
PROBLEMS = {
    "top_k": {"k": 2},
    "battery": {"power": 1, "energy": 2, "wear": 0.3},
    "knapsack": {"predict": "weights", "values": [3, 1, 4, 1.5, 5], "capacity": 8},
}
TOP_TWO = dflboard.problem("top_k", k=2)


def gradient(loss, predicted=PREDICTED, true=TRUE, **known):
    predicted = predicted.clone().requires_grad_()
    loss(predicted, true, **known).backward()
    return predicted.grad.numpy()


def top_two(values):
    return (values >= np.sort(values)[..., -2:-1]).astype(float)


OWN = dflboard.problem(solve=top_two, sense="maximise")


def loops_task(template):
    """The same instances, as the training part of a study."""
    features = pd.DataFrame({"x": RNG.normal(size=24), "part": ["train"] * 12 + ["validation", "test"] * 6})
    study = {
        "data": {"features": "x.csv", "targets": "y.csv"},
        "split": {"kind": "column", "column": "part"},
        "problem": {"template": template, **PROBLEMS[template]},
    }
    return prepared(study, x=features, y=pd.DataFrame(TRUE.repeat(2, 1).numpy()).add_prefix("y")).tasks()[0]


TASKS = {template: loops_task(template) for template in PROBLEMS}


@pytest.mark.parametrize("template", PROBLEMS)
@pytest.mark.parametrize("name", METHODS)
def test_a_method_is_a_loss_with_the_loops_gradient_or_says_why_not(name, template):
    kind, problem = METHODS[name], dflboard.problem(template, **PROBLEMS[template])
    situation = Situation(problem.template)
    reason = kind.objection(situation)
    if not issubclass(kind, GradientMethod) or not kind().batchwise:
        reason = reason or "use run_study"
    if reason:
        with refused("not_applicable", "'sfge'") as refusal:
            Loss(name, problem)
        assert reason in str(refusal.value)
        return

    # The loop sets up on all its instances, and the loss on its first batch. Both then meet the others.
    task, predicted = TASKS[template], PREDICTED.numpy()
    order = np.random.default_rng(1).permutation(12)[:7]
    loops = kind(batch_size=12).resolved(situation).gradient(first_training(task, predicted, seed=3))
    loss = Loss(name, problem, seed=3)
    for instances in (np.arange(12), order):
        expected = loops(task.take(instances), predicted[instances]) / len(instances)
        assert np.abs(expected).max() > 0
        np.testing.assert_allclose(gradient(loss, PREDICTED[instances], TRUE[instances]), expected, atol=1e-9)
    assert np.isfinite(gradient(loss, PREDICTED[:1], TRUE[:1].flip(1))).all()  # an instance that is new

    def value(predicted):
        return Loss(name, problem, seed=3)(predicted, TRUE).item()

    if not issubclass(kind, ValuedMethod):
        assert value(PREDICTED) == pytest.approx(dflboard.regret(problem, PREDICTED, TRUE).mean())
        return
    # dpo's gradient is that of its value only in the mean, and cave holds its target fixed.
    if name in ("dpo", "cave"):
        return
    step = 1e-6 * torch.tensor(np.random.default_rng(2).normal(size=TRUE.shape))
    slope = (gradient(Loss(name, problem, seed=3)) * step.numpy()).sum()
    assert (value(PREDICTED + step) - value(PREDICTED - step)) / 2 == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("name", ["spo+", "pfy", "ltr", "sfge"])
def test_an_own_solver_gives_the_templates_gradient(name):
    np.testing.assert_allclose(gradient(Loss(name, OWN)), gradient(Loss(name, TOP_TWO)), atol=1e-9)


def test_spo_plus_has_its_papers_value_and_gradient():
    c, overshot = TRUE.numpy(), (2 * PREDICTED - TRUE).numpy()
    difference = top_two(overshot) - top_two(c)
    each = Loss("spo+", TOP_TWO, reduction="none")
    np.testing.assert_allclose(each(PREDICTED, TRUE), (overshot * difference).sum(axis=1))
    weighted = gradient(lambda *both: each(*both) @ torch.arange(12.0).double())
    np.testing.assert_allclose(weighted, 2 * np.arange(12)[:, None] * difference)
    np.testing.assert_allclose(gradient(Loss("spo+", TOP_TWO, reduction="sum")), 2 * difference)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16])
def test_the_type_is_kept(dtype):
    predicted = PREDICTED.to(dtype, copy=True).requires_grad_()
    value = Loss("spo+", TOP_TWO)(predicted, TRUE.long())
    value.backward()
    assert (value.dtype, value.shape, predicted.grad.dtype) == (dtype, (), dtype)


def test_under_autocast_a_loss_past_the_range_of_float16_is_finite():
    loss, predicted = Loss("spo+", TOP_TWO), PREDICTED.half()
    with torch.autocast("cpu", torch.float16):
        value = loss(predicted, 1e6 * TRUE)
    assert value.dtype == torch.float32
    assert 65_504 < value.item() == pytest.approx(loss(predicted.double(), 1e6 * TRUE).item())


def test_a_second_derivative_is_refused_and_not_taken_as_zero():
    predicted, loss = PREDICTED.clone().requires_grad_(), Loss("spo+", TOP_TWO)
    (first,) = torch.autograd.grad(loss(predicted, TRUE), predicted, create_graph=True)
    np.testing.assert_array_equal(first.detach(), gradient(loss))
    with refused("not_applicable", "second derivative"):
        torch.autograd.grad((first * predicted).sum(), predicted)


def test_torch_may_be_seeded_after_the_loss_is_built():
    def seeded(seed):
        loss = Loss("pfy", TOP_TWO)
        torch.manual_seed(seed)
        return gradient(loss).tolist()

    expected = [gradient(Loss("pfy", TOP_TWO, seed=seed)).tolist() for seed in (1, 2)]
    assert [seeded(1), seeded(2)] == expected
    assert expected[0] != expected[1]


def test_a_loss_that_has_been_used_can_be_saved_with_a_network():
    loss = Loss("pfy", TOP_TWO)
    first = gradient(loss)
    np.testing.assert_array_equal(gradient(pickle.loads(pickle.dumps(loss))), first)


def test_each_true_optimum_is_solved_once():
    solved = []
    problem = dflboard.problem(solve=lambda c: solved.append(c.tolist()) or top_two(c), sense="maximise")
    loss = Loss("spo+", problem)
    for instances in ([0, 1, 1, 2], [2, 3, 0], [3, 2, 1, 0]):
        gradient(loss, PREDICTED[instances], TRUE[instances])
    assert [solved.count(row) for row in TRUE[:4].tolist()] == [1] * 4
    assert len(solved) == 4 + 11


def test_an_optimum_is_not_reused_for_other_known_values():
    loss = Loss("dbb", TOP_TWO)
    for k in (2, 1):
        ranked = TRUE.sort().values
        expected = (ranked[:, -k:].sum() - ranked[:, :k].sum()) / 12
        assert loss(-TRUE, TRUE, k=k) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["nce", "sfge"])
def test_validation_leaves_training_as_it_was(name):
    def second_step(validate):
        torch.manual_seed(0)
        loss = Loss(name, TOP_TWO)
        gradient(loss, PREDICTED[:3], TRUE[:3])
        if validate:
            loss(PREDICTED[3:], TRUE[3:])
        return gradient(loss, PREDICTED[:3], TRUE[:3])

    np.testing.assert_array_equal(second_step(True), second_step(False))


def test_sfge_learns_a_safety_margin_for_an_own_outcome():
    def cost(orders, demands):
        return np.maximum(orders - demands, 9 * (demands - orders)).sum()

    loss = Loss("sfge", dflboard.problem(solve=np.copy, sense="minimise", outcome=cost), samples=4, seed=0)
    demands, order = torch.linspace(0, 10, 21)[:, None], torch.tensor(5.0, requires_grad=True)
    for _ in range(40):
        order.data -= 0.4 * torch.autograd.grad(loss(order.expand(21, 1), demands), order)[0].sign()
    assert order.item() == pytest.approx(9.5, abs=1)


@pytest.mark.parametrize(
    ("attempt", "refusal"),
    [
        (lambda: Loss("spo", TOP_TWO), refused("unknown_name", "mean 'spo+'")),
        (lambda: Loss("cave", OWN), refused("not_applicable", "'cave'", "constraints")),
        (lambda: Loss(TOP_TWO, "spo+"), refused("bad_option", "dflboard.problem")),
        (lambda: Loss("pfy", TOP_TWO, samples=0), refused("bad_option", "at least 1", at=("samples",))),
        (lambda: Loss("pfy", TOP_TWO, sigma=1), refused("unknown_name", "'sigma'", "'samples'", "'noise'")),
        (lambda: Loss("mse", TOP_TWO), refused("unknown_name", "'mse'", "'sfge'")),
        (
            lambda: Loss("pfy", TOP_TWO)(TRUE, PREDICTED.clone().requires_grad_()),
            refused("bad_option", "loss(predicted, true"),
        ),
        (lambda: Loss("pfy", OWN)(PREDICTED, TRUE, k=1), refused("unknown_name", "It has none")),
        (
            lambda: Loss("pfy", TOP_TWO)(PREDICTED, TRUE, eligible=1),
            refused("missing_option", "dflboard.problem"),
        ),
        (
            lambda: Loss("pfy", OWN)(PREDICTED[..., None], TRUE[..., None]),
            refused("mismatch", ".reshape(12, -1"),
        ),
        (lambda: Loss("pfy", TOP_TWO, epochs=3), refused("bad_option", "'epochs'", "run_study")),
        (lambda: Loss("pfy", TOP_TWO, reduction="max"), refused("bad_option", "'reduction'")),
        (lambda: Loss("pfy", TOP_TWO, seed=-1), refused("bad_option", "'seed'")),
        (lambda: Loss("sfge", TOP_TWO, deviation="contextual"), refused("not_applicable", "inputs")),
        (
            lambda: Loss("pfy", TOP_TWO)(PREDICTED.numpy(), TRUE),
            refused("bad_option", "ndarray"),
        ),
        (
            lambda: Loss("pfy", TOP_TWO)(PREDICTED * torch.nan, TRUE),
            refused("bad_value", "'predicted'", "[0, 0]"),
        ),
        (lambda: Loss("pfy", TOP_TWO)(PREDICTED, TRUE, kk=1), refused("unknown_name", "'kk'")),
    ],
)
def test_bad_input_is_named(attempt, refusal):
    with refusal:
        attempt()
