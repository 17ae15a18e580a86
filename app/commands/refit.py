"""`dflboard refit`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from app.commands.console import emit, tell, warn
from app.commands.options import (
    DateOrderOption,
    DecimalOption,
    EncodingOption,
    HomeOption,
    RunOrPlanArgument,
    SchedulerOption,
    SheetOption,
    WorkersOption,
    run_id_in,
)
from app.commands.plans import tell_run
from core.errors import InputError


def refit(
    run_or_plan: RunOrPlanArgument,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For a plan: train on this file alone, in the study's form."),
    ] = None,
    targets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What happened, if it is not in the file of --data.")
    ] = None,
    items: Annotated[
        str | None, typer.Option(metavar="FILE", help="A newer items file, to go with --data.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish a plan's retraining that waits.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Call off a plan's retraining that waits.")] = False,
    decimal: DecimalOption = None,
    date_order: DateOrderOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    home_path: HomeOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Train a run's or a plan's method on all its study's rows, or on a newer file, and print the new run's id."""
    from app.commands.opening import opened
    from app.commands.training import await_runs
    from core.decisions.request import ReadingOptions
    from core.tables import Files
    from db.plans.names import get_plan
    from db.plans.retraining import conclude, drop_retraining, failure, refit_plan, retrain, waiting_run
    from db.runs import Run, get_run, list_runs
    from db.studies import Counts, get_study
    from db.submitting import queue_refit
    from jobs.supervisor import Supervisor

    run_id = run_id_in(run_or_plan)
    if run_id is not None and data:
        raise InputError(
            f"--data retrains a plan. Make one first, with: dflboard adopt {run_id} NAME",
            code="not_applicable",
        )
    if (targets or items) and not data:
        raise InputError(f"--{'targets' if targets else 'items'} needs --data.", code="missing_option")
    if (resume or drop) and (run_id is not None or data or resume == drop):
        raise InputError(
            "Give either --resume or --drop, with a plan's name and no file.", code="conflicting_options"
        )
    if drop:
        with opened(home_path) as home:
            dropped, plan = drop_retraining(home, run_or_plan), get_plan(home, run_or_plan)
        tell(f"Dropped run {dropped}. The plan '{plan.name}' stays on run {plan.run.id}.")
        return
    dialect = ReadingOptions(decimal=decimal, date_order=date_order, sheet=sheet, encoding=encoding).dialect

    def poll() -> tuple[Counts, list[Run]]:
        runs = list_runs(home, study_id, refits=True) if is_own_study else [get_run(home, refit_id)]
        counts = sum((Counts(**{run.status: 1}) for run in runs), Counts())
        return counts, [run for run in runs if run.status == "running"]

    with opened(home_path) as home, Supervisor(home, workers, scheduler) as supervisor:
        waiting = get_plan(home, run_or_plan).next_run if run_id is None else None
        if run_id is not None:
            refit_id = queue_refit(home, run_id)
        elif resume:
            refit_id = waiting_run(get_plan(home, run_or_plan)).id
        elif data:
            files, answers = Files(Path.cwd()), str(targets) if targets else None
            refit_id = retrain(
                home, run_or_plan, files, str(data), targets=answers, items=items, dialect=dialect
            )
        else:
            refit_id = refit_plan(home, run_or_plan)
        if waiting and waiting.id != refit_id:
            tell(f"This replaces the earlier retraining, run {waiting.id}.")
        study_id = get_run(home, refit_id).study_id
        if is_own_study := run_id is None and study_id != get_plan(home, run_or_plan).run.study_id:
            warn(get_study(home, study_id).warnings)
        await_runs(supervisor, poll)
        if (run := get_run(home, refit_id)).status != "done":
            tell(failure(home, run) + ("" if run_id else " The plan stays on its run."))
            raise typer.Exit(1)
        if run_id is None:
            objection, plan = conclude(home, run_or_plan, run.id), get_plan(home, run_or_plan)
            if objection:
                tell(f"Run {run.id} does not take over. {objection} The plan stays on run {plan.run.id}.")
                tell(f"To use it all the same: dflboard adopt {run.id} {shlex.quote(plan.name)}")
                raise typer.Exit(1)
            tell_run(plan)
    emit(f"{run.id}\n")
