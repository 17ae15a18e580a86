"""The order of a plan's runs: the one before the run in use, and the one that waits to follow it."""

import shlex
from collections.abc import Iterable

from core.data.arrangement import Arrangement
from core.data.targets.registry import targets_of
from core.errors import InputError, Notice
from core.study.schema import Study


def check_shared_record(plan: str, in_use: Study, run: int, study: Study) -> None:
    """Refuse to move a plan to a run whose outcomes could not be read and compared like those in its record."""
    if _kind_of_record(study) != _kind_of_record(in_use):
        raise InputError(
            f"Run {run} decides another kind of problem than the plan '{plan}', or predicts other "
            "columns, so the two cannot share a record. Adopt it under another name.",
            code="mismatch",
        )


def _kind_of_record(study: Study) -> tuple[object, ...]:
    template = study.problem
    bound = all(getattr(template, name) is not None for name in template.predict)
    columns = [one.observed_columns for one in targets_of(template).values()] if bound else []
    return template.name, template.predict, Arrangement.of(study.data).name, columns


def run_before(moves: Iterable[int]) -> int | None:
    """Return the run to go back to, or None if there is none. `moves` are the runs that the plan adopted, in order.

    Going back to a run undoes the moves since, so going back twice does not return to the newer run.
    """
    path: list[int] = []
    for run in moves:
        path = path[: path.index(run) + 1] if run in path else [*path, run]
    return path[-2] if len(path) > 1 else None


def retraining_waits(plan: str, in_use: int, waiting: int, *, is_trained: bool) -> Notice:
    command = f"dflboard refit {shlex.quote(plan)}"
    return Notice(
        "retraining_waits",
        f"The plan '{plan}' still decides with run {in_use}. Its retraining, run {waiting}, "
        f"{'is trained but has not taken over' if is_trained else 'is not finished'}. "
        f"If it was interrupted, resume or drop it on the plan's page, or with: {command} --resume (or --drop)",
    )
