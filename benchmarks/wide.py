"""Every template with its usual methods, through each interface, on a small input and on ten times the work.

Times are CPU time. The command's include its start-up and its worker, and the server is warm.
"""

import argparse
import json
import logging
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks.cases import Case
from benchmarks.measure import cpu_seconds, duration, figure, table, timed
from benchmarks.pages import open_page
from benchmarks.processes import TOKEN, dflboard, serving
from benchmarks.workloads import WORKLOADS, new_rows
from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.methods.usual import usual_methods
from core.runs.prepare import prepare
from core.runs.train import execute
from core.study.file import load_study, parse_study
from core.tables import Files

REPEATED_BELOW = 0.3  # seconds. Shorter work is noisy, so it counts by the least of three tries

Times = Iterator[tuple[str, float]]


def steadied(seconds: Callable[[], float]) -> float:
    return first if (first := seconds()) > REPEATED_BELOW else min(first, seconds(), seconds())


def through_python(case: Case, study: Path) -> Times:
    yield "read and check", steadied(partial(cpu_seconds, lambda: prepare(*load_study(study))))
    prepared = prepare(*load_study(study))
    request = DecisionRequest(files=Files(study.parent), **new_rows(case))
    for key in prepared.study.runs():
        seconds, output = timed(execute, prepared, key)
        if seconds < REPEATED_BELOW:
            seconds = steadied(partial(cpu_seconds, partial(execute, prepared, key)))
        yield f"`{key.label}`", seconds
        if key.label == "auto":
            deciding = partial(decide, prepared.study, prepared.dataset.files, output.policy, request)
            yield "decide", steadied(partial(cpu_seconds, deciding))
        elif epochs := output.results[0].metrics[
            "epochs"
        ]:  # with more data, a method may go on gaining for longer
            yield f"`{key.label}`, per epoch", seconds / epochs


def through_front_ends(case: Case, study: Path) -> Times:
    """The command runs the whole study. The pages then show it, and a plan decides with its `auto`."""
    home, files = study.parent / "home", {key: study.parent / name for key, name in new_rows(case).items()}
    ran = dflboard("run", study, "--json", "--workers", 1, "--home", home)
    yield "command: `run`", ran.seconds
    run = next(one["run"] for one in json.loads(ran.output)["results"] if one["label"] == "auto")
    rows = files.pop("file")
    options = [part for key, path in files.items() for part in (f"--{key}", path)]
    yield "command: `decide`", dflboard("decide", run, rows, *options, "--home", home).seconds
    for page in ("Study", "Brief"):
        yield f"page: {page}", min(cpu_seconds(partial(open_page, page, home)) for _ in range(2))
    body = json.dumps({key: path.read_text() for key, path in (files | {"rows": rows}).items()}).encode()
    with serving(home) as (address, server):
        for plan in ("warm", "timed"):
            dflboard("adopt", run, plan, "--home", home)
            before, url = sum(server.cpu_times()[:2]), f"http://{address}/api/plans/{plan}/decide"
            urlopen(Request(url, body, {"Authorization": f"Bearer {TOKEN}"})).close()
        yield "API: decide", sum(server.cpu_times()[:2]) - before


def measured(case: Case, *interfaces: Callable[[Case, Path], Times]) -> dict[str, float]:
    methods = usual_methods(parse_study(case.tables).situation)
    with tempfile.TemporaryDirectory() as folder:
        study = case.write(Path(folder), methods=methods, seeds=1)
        return {work: seconds for through in interfaces for work, seconds in through(case, study)}


def rows(name: str, *interfaces: Callable[[Case, Path], Times]) -> Iterator[list[str]]:
    measured(WORKLOADS[name](1), through_python)  # imports the libraries and loads the kernels
    small, large = (measured(WORKLOADS[name](size), *interfaces) for size in (1, 10))
    for work in filter(large.get, small):
        yield [
            name,
            work,
            duration(small[work]),
            duration(large[work]),
            f"{figure(large[work] / small[work])}×",
        ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.wide", description=__doc__)
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="only the workloads whose name has one of them"
    )
    parser.add_argument("--python", action="store_true", help="leave out the command, the pages and the API")
    asked = parser.parse_args()
    logging.disable(logging.WARNING)  # Streamlit warns at every run that no server is there
    interfaces = [through_python] if asked.python else [through_python, through_front_ends]
    names = [name for name in WORKLOADS if any(word in name for word in asked.words or [""])]
    columns = ["Template, and what grows", "Work", "Small", "Ten times", "Grew by"]
    table("Ten times the work", columns, (row for name in names for row in rows(name, *interfaces)))


if __name__ == "__main__":
    main()
