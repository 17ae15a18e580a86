"""The order of a plan's runs: the one before the run in use, and the one that waits to follow it."""

import shlex
from collections.abc import Iterable

from core.errors import Notice


def run_before(moves: Iterable[int]) -> int | None:
    """The run to go back to, from all that the name was moved to, in order. Going back undoes the moves since."""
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
