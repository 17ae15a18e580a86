"""What every template must do. Each check takes a `Case`, and fails with an `AssertionError`."""

from collections.abc import Callable, Sequence

import numpy as np
import pytest

from core.arrays import Floats, sums
from core.problems.batch import Decisions, Parameters
from core.problems.cores import Cores
from core.problems.problem import Problem
from dflboard.testing.cases import Case
from dflboard.testing.labels import check_it_is_labelled


def objectives(problem: Problem, decisions: Decisions, truth: Parameters) -> Floats:
    return problem.outcome(decisions, truth).objective


def close(found: Floats | float, expected: Floats | float) -> bool:
    return found == pytest.approx(expected, rel=1e-6, abs=1e-7 * np.abs(expected).max())


def guessed(case: Case, truth: Parameters, seed: int = 0) -> Parameters:
    """Return `truth` with large random noise added to its predicted parameters, to stand in for poor predictions.

    As with a real predictor, some values may be invalid, such as a negative weight.
    """
    rng = np.random.default_rng(seed)
    return truth.changed(
        **{
            name: truth[name] + np.abs(case.parameters[name]).mean() * rng.normal(0, 0.7, truth[name].shape)
            for name in case.template.predict
        }
    )


def the_kernel_equals_the_model(case: Case) -> None:
    problem = case.build()
    if not problem.has_model:
        return
    for parameters in (case.parameters, problem.admit(guessed(case, case.parameters))):
        fast, reference = problem.solve(parameters), problem.solve_with_highs(parameters)
        assert not fast.gap.any(), "`solve` did not prove its decisions optimal."
        assert not reference.gap.any(), "HiGHS did not solve `model` in time. Use smaller cases."
        assert np.array_equal(fast.offsets, reference.offsets), (
            "`solve` and `model` have different numbers of variables."
        )
        found, expected = objectives(problem, fast, parameters), objectives(problem, reference, parameters)
        assert close(found, expected), "`solve` and `model` reach different objectives."


def a_decision_depends_on_its_instance_alone(case: Case) -> None:
    problem, truth = case.build(), case.parameters
    problem.solve(problem.admit(guessed(case, truth)))
    together = problem.solve(truth.repeat(2))
    for instance in range(len(truth)):
        alone = case.build().solve(truth.take([instance]))
        for position in (instance, len(truth) + instance):
            assert np.array_equal(alone.values, together.take([position]).values), (
                "`solve` decides an instance differently alone and in a batch."
            )


def sharing_a_batch_among_cores_changes_nothing(case: Case) -> None:
    problem, cores = case.build(), Cores(least_seconds=1e-12)
    cores.available = lambda: 3
    predicted = problem.admit(guessed(case, case.parameters.repeat(2)))
    alone, shared = (cores.solve(problem, predicted) for _ in range(2))  # the first call times the solves
    assert all(np.array_equal(values, vars(shared)[name]) for name, values in vars(alone).items()), (
        "`solve` decides differently on several threads. Set `thread_safe` to False if it shares state."
    )


def no_prediction_beats_the_truth(case: Case) -> None:
    problem, truth = case.build(), case.parameters.repeat(8)
    best = objectives(problem, problem.solve(truth), truth)
    achieved = objectives(problem, problem.solve(problem.admit(guessed(case, truth))), truth)
    regret = best - achieved if problem.maximise else achieved - best
    assert np.isfinite(regret).all(), "`outcome` gave an objective that is not finite."
    assert (regret >= -1e-7 * np.abs(best).max()).all(), (
        "A wrong prediction did better than the truth. Check `maximise`, and that `outcome` is what is optimised."
    )


def solving_leaves_the_parameters_alone(case: Case) -> None:
    problem, truth = case.build(), case.parameters
    before = {name: truth[name].copy() for name in (*truth.per_item, *truth.per_instance)}
    problem.check(truth, [str(instance) for instance in range(len(truth))])
    problem.outcome(problem.solve(problem.admit(truth)), truth)
    assert all(np.array_equal(truth[name], values) for name, values in before.items()), (
        "The problem changed its parameters in place."
    )


def the_template_does_what_it_declares(case: Case) -> None:
    template, problem, truth = case.template, case.build(), case.parameters
    decisions = problem.solve(problem.admit(guessed(case, truth)))
    outcome = problem.outcome(decisions, truth)
    names = problem.variables()
    assert (np.diff(decisions.offsets) == (truth.sizes if names is None else len(names))).all(), (
        "A decision needs a value for each item, or for each of the problem's `variables`."
    )
    assert template.corrects or not (outcome.corrected & ~decisions.fell_back).any(), (
        "`outcome` corrected a decision, so the template's `corrects` must be true."
    )
    assert all(figures.shape == (len(truth),) for figures in problem.details(decisions, truth).values()), (
        "Each of `details` needs one number per instance."
    )
    assert type(template).model_validate(template.model_dump()) == template, (
        "The template changes when it is stored and read back."
    )
    if template.linear:
        (name,) = template.predict
        doubled = objectives(problem, decisions, truth.changed(**{name: 2 * truth[name]}))
        terms = (problem.slope(decisions) * truth[name]).reshape(len(truth[name]), -1).sum(axis=1)
        assert close(doubled - outcome.objective, sums(terms, truth.offsets)), (
            f"The template is `linear`, but the objective is not `slope` times '{name}' plus a constant."
        )


def a_ceiling_is_where_the_shortage_starts(case: Case) -> None:
    """Check `Problem.ceilings`: demand at its ceiling, such as the order, costs no more than lower demand does.

    Each unit past the ceiling must cost the same.
    """
    problem, truth = case.build(), case.parameters
    decisions = problem.solve(problem.admit(guessed(case, truth)))
    for name, ceiling in problem.ceilings(decisions, truth).items():
        below, at, one, two = (
            objectives(
                problem, decisions, truth.changed(**{name: np.maximum(ceiling + more * (1 + ceiling), 0)})
            )
            for more in (-1, 0, 1, 2)
        )
        assert (at <= below + 1e-9).all(), f"'{name}' costs more at its ceiling than below it."
        assert close(two - one, one - at), f"The units of '{name}' past its ceiling do not all cost the same."


def the_scenario_kernel_equals_the_model(case: Case) -> None:
    """Check that `solve_scenarios` reaches the Pyomo model's mean objective, in a two-stage template.

    It must also do at least as well on average as the decision for any single scenario.
    """
    if not case.template.two_stage:
        return
    problem, count = case.build(), 4
    for instance in range(len(case.parameters))[1:3]:
        scenarios = problem.admit(guessed(case, case.parameters.take([instance] * count)))

        def mean(decision: Decisions, scenarios: Parameters = scenarios) -> float:
            return objectives(problem, decision.take([0] * count), scenarios).mean()

        decision, singles = problem.solve_scenarios(scenarios), problem.solve(scenarios)
        assert decision.gap.tolist() == [0], "`solve_scenarios` must give one decision, proven optimal."
        rivals = [mean(singles.take([scenario])) for scenario in range(count)] + [mean(decision)]
        assert close(mean(decision), max(rivals) if problem.maximise else min(rivals)), (
            "A single scenario's decision does better on average than that of `solve_scenarios`."
        )
        assert not problem.has_model or close(mean(decision), mean(problem.highs.solve(scenarios))), (
            "`solve_scenarios` and `model` reach different objectives."
        )


CHECKS = (
    the_kernel_equals_the_model,
    a_decision_depends_on_its_instance_alone,
    sharing_a_batch_among_cores_changes_nothing,
    no_prediction_beats_the_truth,
    solving_leaves_the_parameters_alone,
    the_template_does_what_it_declares,
    a_ceiling_is_where_the_shortage_starts,
    the_scenario_kernel_equals_the_model,
)


class TemplateContract:
    """The tests that a template must pass. A subclass supplies the pytest fixture `cases`, a list of `Case`.

    They check that the solver agrees with the Pyomo model, that no prediction beats the truth, that a decision
    depends on its own instance alone, and that the template does what it declares.

    Example:
        >>> import pytest
        >>> from dflboard import problem
        >>> from dflboard.testing import Case, TemplateContract, batch
        >>> class TestTopK(TemplateContract):
        ...     @pytest.fixture
        ...     def cases(self):
        ...         truth = batch([2, 2, 2], per_instance={"k": 1}, benefits=[1, 2, 4, 3, 5, 6])
        ...         return [Case(problem("top_k", k=1).template, truth)]
    """

    @pytest.mark.parametrize("check", CHECKS)
    def test_contract(self, cases: Sequence[Case], check: Callable[[Case], None]) -> None:
        assert cases, "The fixture `cases` is empty."
        for case in cases:
            check(case)

    def test_every_field_can_be_shown_in_a_form(self, cases: Sequence[Case]) -> None:
        for kind in {type(case.template) for case in cases}:
            check_it_is_labelled(kind)
            predict = kind.model_fields["predict"]
            predictable = [key for key, mark in kind.parameters().items() if mark.predictable]
            assert not predict.is_required(), f"{kind.__name__} needs a default for `predict`."
            for key in predict.default:
                assert key in predictable, (
                    f"`predict` names '{key}', which is not marked Parameter(predictable=True)."
                )
