"""`dflboard serve`."""

import os
from contextlib import nullcontext
from typing import Annotated, Any

import typer

from app.access.settings import LOOPBACK_PROXIES, Access
from app.commands.options import HomeOption, SchedulerOption, WorkersOption


def _setting(flag: str, metavar: str | None, meaning: str, **rules: Any) -> Any:
    """Declare a flag that can also be given as an environment variable, which suits a container better."""
    variable = f"DFLBOARD_{flag.upper().replace('-', '_')}"
    return typer.Option(f"--{flag}", envvar=variable, metavar=metavar, help=meaning, **rules)


def serve(
    host: Annotated[str, _setting("host", "H", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, _setting("port", "P", "The port to listen on.", min=1, max=65_535)] = 8501,
    no_password: Annotated[
        bool, _setting("no-password", None, "Allow listening beyond loopback without DFLBOARD_PASSWORD.")
    ] = False,
    allowed_hosts: Annotated[
        str, _setting("allowed-hosts", "NAMES", "The host names to answer to, separated by commas.")
    ] = "",
    base_path: Annotated[
        str, _setting("base-path", "PATH", "Serve under this path, such as /dflboard.")
    ] = "",
    trusted_proxies: Annotated[
        str, _setting("trusted-proxies", "ADDRESSES", "Whose X-Forwarded headers to believe.")
    ] = ",".join(LOOPBACK_PROXIES),
    owner_header: Annotated[
        str, _setting("owner-header", "NAME", "The header in which a proxy names the user.")
    ] = "",
    no_compile: Annotated[
        bool, _setting("no-compile", None, "Compile each solver on first use, and not in the background.")
    ] = False,
    home_path: HomeOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Start the dashboard and the workers. DFLBOARD_PASSWORD, if set, is asked of every visitor."""
    access = Access(
        password=os.environ.get("DFLBOARD_PASSWORD", ""),  # never a flag, which any process list would show
        api_token=os.environ.get("DFLBOARD_API_TOKEN", "").strip(),
        no_password=no_password,
        allowed_hosts=_split_list(allowed_hosts),
        base_path=f"/{base_path.strip('/')}".rstrip("/"),
        trusted_proxies=_split_list(trusted_proxies),
        owner_header=owner_header,
    )
    access.check(host)

    from app import server
    from app.commands.opening import opened
    from jobs.background import compiling
    from jobs.supervisor import Supervisor

    with (
        opened(home_path, create=True) as home,
        Supervisor(home, workers, scheduler),
        nullcontext() if no_compile else compiling(home.folder),
    ):
        server.serve(home.folder, host, port, access)


def _split_list(text: str) -> tuple[str, ...]:
    return tuple(text.lower().replace(",", " ").split())
