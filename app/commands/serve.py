"""`dflboard serve`."""

from typing import Annotated

import typer

from app.commands.options import HomeOption, SchedulerOption, WorkersOption


def serve(
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65_535, metavar="P", help="The port to listen on.")] = 8501,
    home: HomeOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Start the dashboard and the workers."""
    from app import server
    from app.commands.opening import opened
    from jobs.supervisor import Supervisor

    with opened(home, create=True) as store, Supervisor(store, workers, scheduler):
        server.serve(store.folder, host, port)
