"""What every method must do, checked by training it on each small study that it applies to."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pytest

from core.arrays import Floats
from core.data.task import Task
from core.evaluation.scoring.observed import ObservedTruth
from core.methods.loop import GradientMethod
from core.methods.method import Method, ScenarioPolicy, Situation
from core.methods.registry import METHODS
from core.options import Range
from core.predictors.policy import Policy
from core.predictors.progress import Step
from core.runs.references import random_objective
from core.study.file import parse_study
from dflboard.testing.labels import check_it_is_labelled
from dflboard.testing.small_studies import CASES, EASY_PROBLEMS, StudyAndFiles, easy_study, fitted, prepared

MethodTable: TypeAlias = dict[str, Any]  # one [[methods]] table of a study file
SmallStudy: TypeAlias = Callable[[float], StudyAndFiles]
_FEW_EPOCHS = {"epochs": 4, "start_epochs": 4, "deviation_epochs": 4, "fit_epochs": 2}


class Run:
    """One method, trained briefly on one small study."""

    def __init__(self, table: MethodTable, case: SmallStudy) -> None:
        self.table, self.case = table, case
        self.steps: list[Step] = []
        self.method, self.train, self.validation, self.test = _set_up(table, case)
        self.method.warm_up()
        self.fit = self.method.fit(self.train, self.validation, 0, self.steps.append)
        self.behaviour = _behaviour(self.fit.policy, self.test)


class MethodContract:
    """The tests that a method must pass. A subclass lists its `methods`, which must be installed.

    They check that a method learns, repeats itself with the same seed, ignores the targets' units, and can be
    stored and restored.

    Attributes:
        methods: The `[[methods]]` tables to test. List a method again to try it with other options.

    Example:
        >>> from dflboard.testing import MethodContract
        >>> class TestSpoPlus(MethodContract):
        ...     methods = ({"name": "spo+"}, {"name": "spo+", "predictor": "trees"})
    """

    methods: ClassVar[Sequence[MethodTable]]

    def studies_for(self, table: MethodTable) -> list[SmallStudy]:
        """Choose the small studies to train a method on: by default, all that it has no objection to."""
        return [case for case in CASES if METHODS[table["name"]].objection(_situation(case)) is None]

    def train(self, table: MethodTable, case: SmallStudy) -> Run:
        """Train one method on one study. Override this to fetch what it needs first, or to skip it."""
        return Run(table, case)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "run" in metafunc.fixturenames:
            pairs = [(table, case) for table in self.methods for case in self.studies_for(table)]
            names = ["-".join([*map(str, table.values()), case.__name__]) for table, case in pairs]
            metafunc.parametrize("run", pairs, ids=names, indirect=True, scope="class")
        if "table" in metafunc.fixturenames:
            firsts: dict[str, MethodTable] = {}
            for table in self.methods:
                firsts.setdefault(table["name"], table)
            metafunc.parametrize("table", firsts.values(), ids=list(firsts))

    @pytest.fixture(scope="class")
    @classmethod
    def run(cls, request: pytest.FixtureRequest) -> Run:
        return cls().train(*request.param)

    def test_it_applies_to_some_study(self, table: MethodTable) -> None:
        assert self.studies_for(table), "The method has an `objection` to every small study."

    def test_it_describes_itself_and_its_options(self, table: MethodTable) -> None:
        kind = METHODS[table["name"]]
        assert kind.name == table["name"], "The class's `name` must equal that of its entry point."
        check_it_is_labelled(kind)

    def test_its_tuning_ranges_hold_valid_values(self, table: MethodTable) -> None:
        kind = METHODS[table["name"]]
        for key, bounds in kind.marked(Range).items():
            assert bounds.low < bounds.high
            for value in (bounds.low, bounds.high):
                assert getattr(kind.model_validate(_options(table) | {key: value}), key) == value

    def test_it_learns(self, table: MethodTable) -> None:
        if (kind := METHODS[table["name"]]).approach == "practice":
            pytest.skip("today's practice need not learn")
        check_it_learns(kind, **_options(table))

    def test_it_predicts_finite_numbers_in_the_targets_shape(self, run: Run) -> None:
        predictions = run.fit.policy.predict(run.test.features)
        assert predictions.shape == run.test.targets.shape
        assert np.isfinite(predictions).all()
        assert bool(run.method.counts) == isinstance(run.fit.policy, ScenarioPolicy), (
            "A method has `counts` exactly if its policy draws scenarios."
        )

    def test_an_instance_is_predicted_alone_as_in_a_batch(self, run: Run) -> None:
        alone = [run.fit.policy.predict(run.test.features.take(np.array([i]))) for i in range(len(run.test))]
        np.testing.assert_allclose(np.vstack(alone), run.fit.policy.predict(run.test.features), atol=1e-9)

    def test_the_same_seed_gives_the_same_policy(self, run: Run) -> None:
        method, train, validation, test = _set_up(run.table, run.case)
        np.testing.assert_array_equal(
            _behaviour(fitted(method, train, validation).policy, test), run.behaviour
        )

    def test_a_stored_policy_behaves_as_it_did(self, run: Run) -> None:
        stored = io.BytesIO()
        np.savez(stored, allow_pickle=False, **run.fit.policy.arrays())
        restored = run.method.restore(dict(np.load(io.BytesIO(stored.getvalue()))))
        np.testing.assert_array_equal(_behaviour(restored, run.test), run.behaviour)

    def test_the_units_of_the_targets_do_not_matter(self, run: Run) -> None:
        method, train, validation, test = _set_up(run.table, run.case, scale=1_024.0)
        scaled = _behaviour(fitted(method, train, validation).policy, test)
        np.testing.assert_allclose(scaled / 1_024, run.behaviour, rtol=1e-5, atol=1e-5)

    @pytest.mark.parametrize("value", [0.0, 0.1])
    def test_constant_targets_can_be_trained_on(self, run: Run, value: float) -> None:
        train, validation = (
            replace(task, targets=np.full_like(task.targets, value), origin=None)
            for task in (run.train, run.validation)
        )
        assert np.isfinite(_behaviour(fitted(run.method, train, validation).policy, run.test)).all()

    def test_what_it_chose_can_be_stored_and_is_valid(self, run: Run) -> None:
        chosen = json.loads(json.dumps(dict(run.fit.chosen)))
        updated = run.method.model_validate(dict(run.method) | chosen).model_dump(mode="json")
        assert {key: updated[key] for key in chosen} == chosen
        assert json.loads(json.dumps(dict(run.fit.figures), allow_nan=False)) == run.fit.figures

    def test_progress_is_a_share_and_the_curve_runs_forwards(self, run: Run) -> None:
        assert all(0 <= step.done <= 1 for step in run.steps)
        epochs = [step.epoch for step in run.steps if step.epoch is not None]
        assert epochs == sorted(set(epochs))


def check_it_learns(kind: type[Method], **options: Any) -> None:
    """Assert that a method removes three quarters of the regret of deciding at random, on an easy study.

    A `GradientMethod` starts from random weights, so that only its own gradient can get it there.
    """
    ready = next(
        study for study in map(easy_study, EASY_PROBLEMS) if not kind.objection(study.study.situation)
    )
    if issubclass(kind, GradientMethod):
        options |= {"start": "random", "epochs": 40, "patience": 40}
    train, validation, test = ready.tasks()
    policy = fitted(kind(**options).resolved(ready.study.situation), train, validation).policy
    at_random = test.shortfall(
        random_objective(ObservedTruth(), test, train.targets.min(), train.targets.max())
    ).mean()
    share = float(test.regret(policy.predict(test.features)).mean() / at_random)
    assert share < 0.25, "it has not learned"


def _options(table: MethodTable) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key != "name"}


@cache
def _situation(case: SmallStudy) -> Situation:
    return parse_study(case(1.0)[0] | {"methods": ["pfl"]}).situation


def _set_up(table: MethodTable, case: SmallStudy, scale: float = 1.0) -> tuple[Method, Task, Task, Task]:
    fields, (contents, files) = METHODS[table["name"]].model_fields, case(scale)
    few_epochs = {key: value for key, value in _FEW_EPOCHS.items() if key in fields}
    ready = prepared(contents | {"methods": [few_epochs | table]}, **files)
    train, validation, test = ready.tasks()
    return ready.study.methods[0], train, validation, test


def _behaviour(policy: Policy, task: Task) -> Floats:
    """Return an array by which to compare policies: the predictions for a task, as (rows, targets).

    For a policy that draws scenarios, three scenarios of the first instance are stacked below them.
    """
    seen = [policy.predict(task.features)]
    if isinstance(policy, ScenarioPolicy):
        seen += list(policy.sample(task.instances.take(np.array([0])), 3))
    return np.vstack(seen)
