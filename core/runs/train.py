"""One run: train a method on each fold, score it on the test parts, and keep the policies. The last one decides."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from core.data.parts import Fold
from core.data.task import Task
from core.errors import counted
from core.evaluation.results import METRICS, Outcomes, Result
from core.jit import timing
from core.methods.method import Method
from core.predictors.policy import Fit
from core.predictors.progress import Progress, Step
from core.problems.problem import Problem
from core.runs.prepare import PreparedStudy
from core.runs.score import Score, highs_seconds, score, with_training_corrections
from core.runs.stage import Stage
from core.runs.trained import TrainedRun
from core.study.schema import RunKey


@dataclass(frozen=True)
class RunOutput:
    """All that a finished run stores."""

    results: list[Result]
    policy: bytes  # `TrainedRun`, packed
    diagnostics: dict[str, Any]

    def records(self, run: int, key: RunKey) -> list[dict[str, Any]]:
        """Return the results as `Report.results` has them, for a run that is not stored."""
        shared = {
            "run": run,
            **asdict(key),
            "status": "done",
            "kept_epoch": self.diagnostics["kept_epoch"],
        }
        return [
            shared | {"scenarios": one.scenarios, **one.metrics, "details": one.details}
            for one in self.results
        ]


@dataclass
class _Log:
    """A progress callback that names the fold in each stage, and records the validation curve."""

    progress: Progress
    folds: int
    fold: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)

    def __call__(self, step: Step) -> None:
        if step.epoch is not None and step.validation is not None and np.isfinite(step.validation):
            point = {"epoch": step.epoch, "validation": float(step.validation), "measure": step.measure}
            self.curve.append({"fold": self.fold + 1} | point)
        if self.folds > 1:
            step = replace(step, stage=f"fold {self.fold + 1} of {self.folds}: {step.stage}")
        self.progress(step)

    def at(self, stage: str, done: float) -> None:
        self(Step(stage, done))

    def diagnostics(self, fit: Fit) -> dict[str, Any]:
        figures = {name: float(value) for name, value in fit.figures.items() if np.isfinite(value)}
        told = {"chosen": dict(fit.chosen), "title": fit.title, "notes": list(fit.notes)}
        return {"curve": self.curve, "figures": figures, "tried": list(map(asdict, fit.tried)), **told}


def execute(prepared: PreparedStudy, key: RunKey, progress: Progress = lambda step: None) -> RunOutput:
    """Carry out one run: train its method on each fold, and score it on the test parts."""
    study, log = prepared.study, _Log(progress, len(prepared.folds))
    method = study.method(key.label)
    scores: dict[int | None, list[Score]] = {count: [] for count in method.counts or (None,)}
    seconds, solves, epochs = list[float](), 0, 0
    earlier_folds, kept_epochs = [], []
    for log.fold, fold in enumerate(prepared.folds):
        log.at("preparing", 0.0)
        stage = prepared.stage(key.setting, fold)
        log.at("finding best and random decisions", 0.0)
        references = prepared.references(key.setting, log.fold, stage)
        log.at("fitting", 0.0)
        train, validation, test = stage.tasks(fold.train, fold.validation, fold.test)
        method.warm_up()
        with timing(seconds.append):
            fit = prepared.scoring.fit(partial(_fit, method, study.tune, key.seed, log), train, validation)
        solves += train.tally.solves
        epochs += fit.epochs
        kept_epochs.append(fit.chosen.get("epochs"))
        for count, folds in scores.items():
            doing = "deciding" if count is None else f"deciding on {counted(count, 'scenario')}"
            log.at(doing, 0.0)
            folds.append(
                score(prepared.scoring, fit, count, validation, test, references, partial(log.at, doing))
            )
        if fold is not prepared.folds[-1]:
            earlier_folds.append(_trained(stage, train.problem, key, fit, None).to_bytes())

    # Deciding on scenarios is too slow for this, and today's practice may have nothing to go on in training.
    if study.problem.corrects and not method.counts and method.approach != "practice":
        scores[None][-1] = with_training_corrections(prepared.scoring, scores[None][-1], fit.policy, train)

    compares_solvers = any(other.compares_solvers for other in study.methods)
    results = []
    for count, folds in scores.items():
        highs = (
            highs_seconds(fit.policy, count, test) if compares_solvers and test.problem.has_model else None
        )
        costs = {
            "train_seconds": sum(seconds),
            "highs_seconds": highs,
            "solves": int(solves),
            "epochs": int(epochs),
        }
        results.append(_pooled(count, folds, test.problem.maximise, costs))
    best = min(results, key=lambda result: result.metrics["validation_regret"] or 0.0)
    trained = replace(_trained(stage, train.problem, key, fit, best.scenarios), earlier_folds=earlier_folds)
    kept = max((epoch for epoch in kept_epochs if epoch is not None), default=None)
    return RunOutput(results, trained.to_bytes(), log.diagnostics(fit) | {"kept_epoch": kept})


def refit(prepared: PreparedStudy, policy: bytes, progress: Progress = lambda step: None) -> RunOutput:
    """Train a stored `policy`'s method again on all the rows, with the options that its validation part settled.

    Nothing is left to test on, so the output has no results.
    """
    earlier, last, log = TrainedRun.from_bytes(policy), prepared.folds[-1], _Log(progress, 1)
    stage = prepared.stage(earlier.key.setting, Fold(last.whole, last.test, last.test))
    train, validation = stage.tasks(stage.fold.train, stage.fold.validation)
    trainer = partial(_fit, earlier.method(prepared.study), 0, earlier.key.seed, log)
    fit = prepared.scoring.fit(trainer, train, validation)
    fit = replace(fit, chosen={**earlier.chosen, **fit.chosen})
    return RunOutput(
        [],
        _trained(stage, train.problem, earlier.key, fit, earlier.scenarios).to_bytes(),
        log.diagnostics(fit),
    )


def _fit(method: Method, trials: int, seed: int, progress: Progress, train: Task, validation: Task) -> Fit:
    if not trials:
        return method.fit(train, validation, seed, progress)
    from core.runs.tuning import tune

    return tune(method, trials, train, validation, seed, progress)


def _pooled(
    count: int | None, folds: Sequence[Score], maximise: bool, costs: Mapping[str, float | None]
) -> Result:
    outcomes = Outcomes.joined([fold.outcomes for fold in folds])
    metrics = {
        **outcomes.metrics(maximise),
        **costs,
        "mse": sum(fold.squared_error for fold in folds) / sum(fold.predicted for fold in folds),
        "validation_regret": float(np.concatenate([fold.validation_regret for fold in folds]).mean()),
        "inference_seconds": sum(fold.seconds for fold in folds) / len(outcomes),
    }
    details = {
        name: float(np.concatenate([fold.details[name] for fold in folds]).mean())
        for name in folds[0].details
    }
    finite = {name: value if value is None or np.isfinite(value) else None for name, value in metrics.items()}
    return Result(count, {name: finite[name] for name in METRICS}, details, outcomes)


def _trained(stage: Stage, problem: Problem, key: RunKey, fit: Fit, scenarios: int | None) -> TrainedRun:
    dataset, template = stage.dataset, stage.template
    listed = any(isinstance(getattr(template, name), tuple) for name in template.parameters())
    items = dataset.layout.items if template.same_items or listed else ()
    learned = {**stage.learned, **problem.settled()}
    return TrainedRun(
        key, fit.chosen, scenarios, dataset.kinds, items, stage.encoder, learned, fit.policy.arrays()
    )
