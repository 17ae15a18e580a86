"""What a board is made from: one figure for each study, setting and method."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal, TypeAlias

from core.evaluation.scoring.registry import scoring_of
from core.methods.method import Method, Situation
from core.study.schema import Study

State: TypeAlias = Literal["done", "failed", "cancelled", "unfinished", "not applicable"]

REGRETS = ("normalized_regret", "regret")
QUALITIES = (*REGRETS, "gain")
FIGURES = (*QUALITIES, "infeasibility", "train_seconds")


@dataclass(frozen=True)
class Origin:
    """Where a study stands on a board."""

    problem: str
    setting: Mapping[str, Any]
    sample: str  # names its data. Studies that share it are not independent
    family: str  # the same for studies that differ only in their setting and their draw
    gaps: Mapping[str, str] = field(default_factory=dict)  # by label: why a suite's method does not fit it


@dataclass(frozen=True)
class Measurement:
    """How one method did in one study under one setting, as a mean over the seeds."""

    problem: str
    setting: Mapping[str, Any]
    sample: str
    family: str
    label: str
    state: State
    figures: Mapping[str, float] = field(default_factory=dict)  # those of FIGURES that mean something
    study: int | None = None  # if it is stored
    reason: str = ""  # why it failed or does not apply
    kept_start: bool = False  # whether training improved on the starting fit for no seed
    method: str = ""  # its name and predictor, and the options that are not its defaults


def measurements(
    study: Study, origin: Origin, results: Sequence[Mapping[str, Any]], study_id: int | None = None
) -> Iterator[Measurement]:
    """Yield a study's measurements. `results` are its records, as in `Report.results`."""
    meaningless = set(REGRETS) - {metric.key for metric in scoring_of(study).metrics}
    keys = [key for key in FIGURES if key not in meaningless]
    for swept in study.settings():
        place = origin.problem, {**origin.setting, **swept}, origin.sample, origin.family
        for method in study.methods:
            own = [one for one in results if (one["label"], one["setting"]) == (method.label, swept)]
            kind = _described(method, study.situation)
            yield Measurement(
                *place, method.label, study=study_id, method=kind, **_outcome(method, own, keys)
            )
        for label, reason in origin.gaps.items():
            if all(method.label != label for method in study.methods):
                yield Measurement(*place, label, "not applicable", study=study_id, reason=reason)


def _described(method: Method, situation: Situation) -> str:
    """Name a method so that two get the same name only if they were given the same options."""
    required = {
        key: getattr(method, key) for key, one in type(method).model_fields.items() if one.is_required()
    }
    usual = method.model_construct(label=method.label, **required).resolved(situation)
    options = (
        f"{key} = {value!r}"
        for key, value in method.resolved(situation)
        if key in required or value != getattr(usual, key)
    )
    return ", ".join(filter(None, [method.name, method.predictor_name, *options]))


def _outcome(method: Method, results: Sequence[Mapping[str, Any]], keys: Sequence[str]) -> dict[str, Any]:
    """Sum up a method's runs. Unless all are done there is no figure, since the missing seed may be the worst."""
    statuses = {one["status"] for one in results}
    if "failed" in statuses:
        return {
            "state": "failed",
            "reason": next(one["error"] for one in results if one["status"] == "failed"),
        }
    if statuses != {"done"}:
        return {"state": "cancelled" if "cancelled" in statuses else "unfinished"}
    seeds = _best_on_validation(results)
    figures = {
        key: fmean(one[key] for one in seeds) for key in keys if all(one[key] is not None for one in seeds)
    }
    kept_start = all(method.kept_start(one["kept_epoch"]) for one in seeds)
    return {"state": "done", "figures": figures, "kept_start": kept_start}


def _best_on_validation(results: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Return the results with the number of scenarios that did best on validation."""
    by_count = defaultdict(list)
    for one in results:
        by_count[one["scenarios"]].append(one)
    return min(by_count.values(), key=lambda seeds: sum(map(_on_validation, seeds)))


def _on_validation(result: Mapping[str, Any]) -> float:
    return float("inf") if result["validation_regret"] is None else result["validation_regret"]
