import numpy as np
import pytest

from core.problems.template import Setup
from core.problems.top_k import TopK
from tests.core.problems.brute_force import allowed, each, subsets
from tests.core.problems.cases import LABELS, batch, side_constraints
from tests.refusals import refused


def constrained(rng, sizes, **options):
    keys, per_item = side_constraints(rng, sizes)
    counts = {"k": rng.integers(1, 7, len(sizes))}
    parameters = batch(sizes, LABELS, counts, benefits=rng.normal(size=sum(sizes)), **per_item)
    return TopK(k="k", **keys, **options), parameters


@pytest.mark.parametrize("at_most", [False, True])
def test_the_choice_equals_brute_force(at_most):
    template, parameters = constrained(np.random.default_rng(0), [8] * 40, at_most=at_most)
    problem = template.build(Setup())
    for instance in each(parameters):
        choices = subsets(8)[allowed(subsets(8), instance, template.group_limits)]
        choices = choices[choices.sum(axis=1) <= instance["k"]]
        if not at_most:
            choices = choices[choices.sum(axis=1) == choices.sum(axis=1).max()]
        assert (
            problem.solve(instance).values.tolist()
            == choices[(choices @ instance["benefits"]).argmax()].tolist()
        )


@pytest.mark.parametrize(
    ("share", "size", "k"), [(0.05, 100, 5), (0.01, 10, 1), (0.25, 10, 3), (0.29, 50, 15)]
)
def test_a_share_is_rounded_to_the_nearest_whole_and_ties_go_to_the_first(share, size, k):
    decisions = (
        TopK(share=share).build(Setup()).solve(batch([size], per_instance={"share": share}, benefits=-1))
    )
    assert decisions.values.tolist() == [1] * k + [0] * (size - k)


def test_a_count_and_a_share_replace_each_other():
    assert TopK(share=0.1).changed({"k": 150}) == TopK(k=150)
    assert TopK(k=3).changed({"share": 0.1}) == TopK(share=0.1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "either 'k'"),
        ({"k": 1, "share": 0.5}, "either 'k'"),
        ({"k": 1, "group_limits": {"a": 1}}, "needs 'groups'"),
        ({"k": 1, "groups": "g", "group_limits": {"a": 1, "A ": 2}}, "same group"),
    ],
)
def test_contradictory_keys_are_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        TopK(**keys)


def test_limits_that_do_nothing_get_a_warning():
    problem = TopK(k=3, groups="g", group_limits={"nort": 1, "south": 2}).build(Setup())
    notices = problem.check(batch([3], LABELS, {"k": 3}, benefits=1, groups=[0, 1, 2]), ["a"])
    assert [notice.code for notice in notices] == ["unknown_group", "limit_never_binds", "limit_never_binds"]
    assert "Did you mean 'North '" in notices[0].message
    assert "The limit of the group 'south' is 2, but no decision can take more than 1" in notices[1].message


def test_a_count_above_every_decisions_size_is_told_with_both_numbers():
    (notice,) = (
        TopK(k=50).build(Setup()).check(batch([15, 12], per_instance={"k": 50}, benefits=1), ["a", "b"])
    )
    assert notice.message.startswith("The number to choose is 50, but no decision has more than 15 items")


@pytest.mark.parametrize(
    ("k", "groups", "most", "refusal"),
    [
        (1, [1, 2], 1.0, refused("no_optimum", "'Monday'", "is 1", keys=["k"])),
        (2, [0, 0], 1.0, refused("no_optimum", "'Monday'", "'north'")),
        (2, [1, 2], [1.0, 0.0], refused("no_optimum", "'Monday'", "item number 2")),
    ],
)
def test_required_items_that_break_a_rule_are_refused(k, groups, most, refusal):
    problem = TopK(k=k, groups="g", group_limits={"north": 1}).build(Setup())
    with refusal:
        problem.check(batch([2], LABELS, {"k": k}, benefits=1, groups=groups, least=1, most=most), ["Monday"])


@pytest.mark.parametrize("at_most", [False, True])
def test_the_relaxation_has_the_gradient_of_finite_differences_and_tends_to_the_choice(at_most):
    rng = np.random.default_rng(1)
    template, truth = constrained(rng, [1, 3, 8, 8, 12, 12], at_most=at_most)
    problem, predicted = template.build(Setup()), rng.normal(size=44)

    def relaxed(benefits, smoothing=0.4):
        return problem.relax(truth.changed(benefits=benefits), truth, smoothing)

    differences = [
        (relaxed(predicted + h)[0] - relaxed(predicted - h)[0]).sum() / 2e-5 for h in 1e-5 * np.eye(44)
    ]
    assert np.abs(differences).max() > 0.1
    assert relaxed(predicted)[1] == pytest.approx(differences, abs=1e-6)
    exact = problem.outcome(problem.solve(truth.changed(benefits=predicted)), truth).objective
    assert relaxed(predicted, 1e-5)[0] == pytest.approx(exact)


def test_the_relaxation_of_one_from_two_is_a_sigmoid_of_half_the_difference():
    truth = batch([2], per_instance={"k": 1}, benefits=[1, 0])
    objective, _ = TopK(k=1).build(Setup()).relax(truth.changed(benefits=np.array([3.0, 1.0])), truth, 0.5)
    assert objective == pytest.approx([1 / (1 + np.exp(-2))])
