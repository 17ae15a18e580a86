"""Letting a policy decide, and measuring how well and how fast it does."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from core.activity import counting
from core.arrays import Floats
from core.data.instances import Instances
from core.data.task import DivergenceError, Task
from core.evaluation.penalties import FEWEST_PENALTIES, Corrections
from core.evaluation.results import Outcomes
from core.evaluation.scoring.scoring import Scoring, deciding_on
from core.methods.method import ScenarioPolicy
from core.predictors.policy import Fit, Policy
from core.problems.batch import Decisions, Parameters
from core.problems.cores import ONE_CORE
from core.problems.problem import Problem
from core.problems.solvers.optimality import TIME_LIMIT
from core.runs.references import References

HIGHS_SAMPLE = 10  # instances on which HiGHS is timed
HIGHS_PATIENCE = 3.0  # seconds after which no more of them are started
TRAINING_SAMPLE = 4  # training instances that are searched for a rare penalty, per test instance


def assumed(
    problem: Problem, policy: Policy, instances: Instances, count: int | None, buffer: float = 0.0
) -> Parameters:
    """Return the parameters that a policy decides on: its prediction, or `count` scenarios of a single instance.

    A `buffer` of 0.1 raises every predicted number by 10%.
    """
    sampled = count is not None and isinstance(policy, ScenarioPolicy)
    predictions = policy.sample(instances, count) if sampled else policy.predict(instances.features)  # type: ignore[attr-defined]
    if not np.isfinite(predictions).all():
        raise DivergenceError
    return problem.admit(instances.assume(predictions * (1 + buffer) if buffer else predictions))


def decisions_of(
    problem: Problem,
    policy: Policy,
    instances: Instances,
    count: int | None,
    progress: Callable[[float], None] = lambda share: None,
    buffer: float = 0.0,
) -> Decisions:
    """Let a policy decide each instance: on its prediction, or on `count` scenarios."""
    if count is None:
        return ONE_CORE.solve(problem, assumed(problem, policy, instances, None, buffer))

    def scenarios() -> Iterator[Parameters]:
        for number, instance in enumerate(counting(_each(instances), "solve", len(instances), solving=1)):
            progress(number / len(instances))
            yield assumed(problem, policy, instance, count, buffer)

    return problem.solve_in_turn(scenarios(), _time_limit(policy))


@dataclass
class PolicyDecider:
    """A `Decider` that asks a trained policy, and adds up the time that takes."""

    policy: Policy
    scenarios: int | None
    progress: Callable[[float], None] = lambda share: None
    buffer: float = 0.0
    seconds: float = 0.0

    def __call__(self, task: Task) -> Decisions:
        start = perf_counter()
        decisions = decisions_of(
            task.problem, self.policy, task.instances, self.scenarios, self.progress, self.buffer
        )
        self.seconds += perf_counter() - start
        return decisions


@dataclass(frozen=True)
class Score:
    """How one policy did on one fold, with one number of scenarios."""

    outcomes: Outcomes
    details: Mapping[str, Floats]
    validation_regret: Floats  # (validation instances,)
    squared_error: float  # summed over the `predicted` numbers
    predicted: int
    seconds: float  # for all the test instances


def score(
    scoring: Scoring,
    fit: Fit,
    count: int | None,
    validation: Task,
    test: Task,
    references: References,
    progress: Callable[[float], None],
) -> Score:
    """Judge a fitted policy on the validation and test parts, and time its decisions on the test part."""
    problem, policy = test.problem, fit.policy
    # Validation goes first, so that whatever has to be compiled is ready before the clock starts.
    checked, validated = scoring.judge(
        validation, PolicyDecider(policy, count, lambda share: progress(share / 2))
    )
    if fit.held_out is not None:
        checked, validated = scoring.judge(validation, deciding_on(fit.held_out))
    decider = PolicyDecider(policy, count, lambda share: progress((1 + share) / 2))
    decisions, outcome = scoring.judge(test, decider)
    regret = validation.shortfall(validated.objective)
    outcomes = Outcomes(
        test.features.names,
        references.best,
        outcome.objective,
        references.random,
        np.maximum(test.sign * (references.best - outcome.objective), 0.0),
        outcome.corrected | decisions.fell_back,
        np.maximum(decisions.gap, references.gap),
        Corrections.of(regret, validated.corrected | checked.fell_back),
        references.by_group(test, decisions),
    )
    counted = scoring.counted(test)
    predicted, truth = test.instances.assume(policy.predict(test.features)), test.truth
    errors = np.concatenate(
        [(predicted[one.name] - truth[one.name]).ravel() for one in test.instances.unknowns]
    )
    with np.errstate(over="ignore"):
        squared_error = float(errors @ errors)
    if np.isinf(squared_error):  # such predictions may still rank well, but only by accident
        raise DivergenceError
    return Score(
        outcomes.take(counted),
        {name: values[counted] for name, values in problem.details(decisions, truth).items()},
        regret[scoring.counted(validation)],
        squared_error,
        len(errors),
        decider.seconds,
    )


def with_training_corrections(scoring: Scoring, scored: Score, policy: Policy, train: Task) -> Score:
    """Return `scored` with the corrections of decisions on the last training instances counted in as well.

    A decision is corrected if it breaks a constraint under the true values, and more cases help to estimate a
    rare penalty. If the test part has FEWEST_PENALTIES or more, `scored` is returned unchanged.
    """
    outcomes = scored.outcomes
    if outcomes.corrected.sum() >= FEWEST_PENALTIES:
        return scored
    # Without its origin, the sample solves only its own optima.
    sample = replace(train.take(np.arange(len(train))[-TRAINING_SAMPLE * len(outcomes) :]), origin=None)
    decisions, outcome = scoring.judge(sample, PolicyDecider(policy, None))
    counted = Corrections.of(sample.shortfall(outcome.objective), outcome.corrected | decisions.fell_back)
    return replace(scored, outcomes=replace(outcomes, earlier=outcomes.earlier + counted))


def highs_seconds(policy: Policy, count: int | None, test: Task) -> float:
    """Time a decision (prediction and solve) with HiGHS as the solver. Returns the mean seconds over a few instances.

    `count` is the number of scenarios, or None to decide on one prediction.
    """
    problem, times = test.problem, list[float]()
    sample = np.unique(np.linspace(0, len(test) - 1, HIGHS_SAMPLE).astype(int))
    for instance in counting(
        _each(test.instances.take(sample)), "timing HiGHS on solve", len(sample), solving=1
    ):
        problem.highs.compiled(assumed(problem, policy, instance, count))
        start = perf_counter()
        scenarios = assumed(problem, policy, instance, count)
        if count is None:
            problem.solve_with_highs(scenarios)
        else:
            problem.highs.solve(scenarios, _time_limit(policy))
        times.append(perf_counter() - start)
        if sum(times) > HIGHS_PATIENCE:
            break
    return float(np.mean(times))


def _time_limit(policy: Policy) -> float:
    return getattr(policy, "time_limit", TIME_LIMIT)


def _each(instances: Instances) -> Iterator[Instances]:
    return (instances.take(np.array([number])) for number in range(len(instances)))
