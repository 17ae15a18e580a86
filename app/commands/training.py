"""Waiting for runs to end, with a progress bar on standard error."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from app.commands.console import inert, tell
from app.commands.styled import err
from core.activity import LONG_SECONDS, time_left
from core.runs.progress_line import LOG_SECONDS
from db.home import Home
from db.runs import Run, running_in
from db.studies import Counts
from db.suites import total_counts
from jobs.supervisor import Supervisor

POLL_SECONDS = 0.2
TYPICAL_RUNS = 10  # methods differ so much that fewer runs say little of how long the others take


def await_studies(home: Home, supervisor: Supervisor, study_ids: Sequence[int]) -> bool:
    """Show progress until all the studies' runs have ended. Return True if none failed or was cancelled."""
    counts = await_runs(supervisor, lambda: (total_counts(home, study_ids), running_in(home, study_ids)))
    return counts.done == counts.total


def await_runs(supervisor: Supervisor, poll: Callable[[], tuple[Counts, list[Run]]]) -> Counts:
    """Show progress until some runs have ended, and return their final counts. Exit with 1 if training is blocked.

    `poll` returns the runs' counts by status, and those of them that are running.
    """
    explained, began, (before, _) = False, time.monotonic(), poll()
    with _bar() as show:
        while True:
            counts, running = poll()
            ended = counts.ended - before.ended
            is_known = ended >= TYPICAL_RUNS and counts.queued
            left = (time.monotonic() - began) * counts.active / ended if is_known else 0.0
            lines = [f"About {time_left(left)} in all"] if left >= LONG_SECONDS else []
            show(counts, lines + [f"{run.label}: {run.stage}" for run in running[:3]])
            if not counts.active:
                return counts
            if supervisor.blocking_error:  # which it has logged
                raise typer.Exit(1)
            if supervisor.waiting_for_lock and not explained:
                tell("Another dflboard command is using this home folder, so its workers do the training.")
                explained = True
            time.sleep(POLL_SECONDS)


@contextmanager
def _bar() -> Iterator[Callable[[Counts, list[str]], None]]:
    columns = BarColumn(24), MofNCompleteColumn(), TextColumn("runs"), TimeElapsedColumn()
    doing = TextColumn("{task.description}", markup=False)
    bar = Progress(
        *columns, doing, console=err, transient=True, refresh_per_second=4, disable=not err.is_terminal
    )
    task, printed_at = bar.add_task(""), time.monotonic()

    def show(counts: Counts, lines: list[str]) -> None:
        nonlocal printed_at
        bar.update(task, completed=counts.ended, total=counts.total, description=inert("\n".join(lines)))
        if bar.disable and (not counts.active or time.monotonic() - printed_at >= LOG_SECONDS):
            tell(f"{counts.ended}/{counts.total} runs ended. {'. '.join(lines)}".strip())
            printed_at = time.monotonic()

    with bar:
        yield show
