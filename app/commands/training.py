"""Waiting for runs to end, with a progress bar on standard error."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from app.commands.console import inert, tell
from app.commands.styled import err
from db.home import Home
from db.runs import Run, list_runs
from db.studies import Counts, count_runs
from jobs.supervisor import Supervisor

POLL_SECONDS = 0.2
LINE_SECONDS = 10  # between lines of progress where standard error is a log and not a terminal


def await_studies(home: Home, supervisor: Supervisor, study_ids: Sequence[int]) -> bool:
    """Show progress until all the studies' runs have ended. Return True if none failed or was cancelled."""

    def poll() -> tuple[Counts, list[Run]]:
        counts = count_runs(home, study_ids)
        busy = [study_id for study_id in counts if counts[study_id].running]
        running = [run for study_id in busy for run in list_runs(home, study_id, status="running")]
        return sum(counts.values(), Counts()), running

    counts = await_runs(supervisor, poll)
    return counts.done == counts.total


def await_runs(supervisor: Supervisor, poll: Callable[[], tuple[Counts, list[Run]]]) -> Counts:
    """Show progress until some runs have ended, and return their final counts. Exit with 1 if training is blocked.

    `poll` returns the runs' counts by status, and those of them that are running.
    """
    explained = False
    with _bar() as show:
        while True:
            counts, running = poll()
            show(counts, ", ".join(f"{run.label}: {run.stage} {run.progress:.0%}" for run in running[:3]))
            if not counts.active:
                return counts
            if supervisor.blocking_error:  # which it has logged
                raise typer.Exit(1)
            if supervisor.waiting_for_lock and not explained:
                tell("Another dflboard command is using this home folder, so its workers do the training.")
                explained = True
            time.sleep(POLL_SECONDS)


@contextmanager
def _bar() -> Iterator[Callable[[Counts, str], None]]:
    columns = BarColumn(24), MofNCompleteColumn(), TextColumn("runs"), TimeElapsedColumn()
    doing = TextColumn("{task.description}", markup=False)
    bar = Progress(
        *columns, doing, console=err, transient=True, refresh_per_second=4, disable=not err.is_terminal
    )
    task, printed_at = bar.add_task(""), time.monotonic()

    def show(counts: Counts, activity: str) -> None:
        nonlocal printed_at
        bar.update(task, completed=counts.ended, total=counts.total, description=inert(activity))
        if bar.disable and (not counts.active or time.monotonic() - printed_at >= LINE_SECONDS):
            tell(f"{counts.ended}/{counts.total} runs ended. {activity}".strip())
            printed_at = time.monotonic()

    with bar:
        yield show
