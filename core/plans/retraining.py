"""Retraining a plan's method on newer data, and whether the new run may take over."""

from contextlib import suppress
from dataclasses import dataclass

from core.errors import InputError
from core.plans.item_lists import with_lists_reordered
from core.plans.newer_data import RetrainingData, check_numbers, on_newer_data, with_newer_items
from core.plans.sell_outs import corrected_for_sell_outs
from core.plans.store import PlanStore, stored_dataset
from core.plans.takeover import (
    StudiedRun,
    objection_to_data,
    objection_to_results,
    with_enough_to_test,
)
from core.runs.prepare import PreparedStudy, prepare
from core.tables import Dialect, Files
from core.tables.dialect import base_name


@dataclass(frozen=True)
class Retraining:
    """A study of the plan's method and its baseline on newer data, ready to be queued."""

    prepared: PreparedStudy
    files: Files
    objection: str | None  # why its run must not take over, as far as the data alone shows that


def prepare_retraining(
    plan: PlanStore,
    files: Files,
    file: str,
    targets: str | None,
    dialect: Dialect | None,
    items: str | None = None,
) -> Retraining:
    """Build the study that retrains a plan on a newer file. Its test says what to expect of the plan from then on.

    `items` names a file that takes the place of the study's items file.
    """
    stored, trained, lines = plan.stored, plan.trained(plan.run), plan.lines()
    names = {"features": file} | ({"targets": targets} if targets else {})
    study, study_files = stored.unpinned().study, stored.files
    if items:
        study, study_files = with_newer_items(study, study_files, files, items)
    study, study_files = on_newer_data(study, study_files, trained.key, files, names, dialect)
    study = study.model_copy(update={"name": f"{plan.name}, retrained on {base_name(file)}"[:200]})
    newer = plan.tracking.retraining_data(
        RetrainingData(study, study_files), lambda: plan.records(lines), trained.kinds
    )
    study = with_lists_reordered(newer.study, newer.files, trained.items)
    prepared = corrected_for_sell_outs(plan, with_enough_to_test(prepare(study, newer.files)))
    prepared.warnings.extend(newer.notices)
    check_numbers(prepared.dataset, trained.kinds)
    current = None
    with suppress(InputError):  # a damaged copy of the earlier data must not stand in the way of retraining
        current = stored_dataset(stored)
    return Retraining(
        prepared, prepared.dataset.files, objection_to_data(prepared, current, newer.chosen_share)
    )


def objection_to_run(plan: PlanStore, run: int, baseline: int | None) -> str | None:
    """Return why a retrained `run` must not replace the one that the plan uses, or None if it may.

    `baseline` is the baseline's run in the retraining's study. A run from the plan's current study is never
    objected to.
    """
    if plan.study_of(run).id == plan.stored.id:  # more rows of the same data leave nothing to test on
        return None
    current = None
    with suppress(InputError):
        current = _as_tested(plan, plan.run)
    try:
        return objection_to_results(
            _as_tested(plan, run), plan.trained(baseline) if baseline else None, current
        )
    except InputError as error:
        return f"It cannot be tested. {error}"


def _as_tested(plan: PlanStore, run: int) -> StudiedRun:
    stored = plan.study_of(run)
    return StudiedRun(prepare(stored.study, stored.files, check=False), plan.trained(plan.tested_run(run)))
