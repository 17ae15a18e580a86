"""The time to open Home, a search and a Study page, against the number of stored studies."""

import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import streamlit as st
from sqlalchemy import Table, func, insert, select
from sqlalchemy.orm import Session
from streamlit.testing.v1 import AppTest

from benchmarks import cases
from benchmarks.measure import cpu_seconds, duration, in_turn, ratio, table
from benchmarks.whole_study import run_command
from db.home import open_home
from db.models import ResultRow, RunRow, StudyRow

METHODS, SEEDS = ["pfl", "spo+"], 5
STORED = (50, 5_000)
VISITS = {
    "Home": ("home", {}),
    "A search": ("home", {"search": "untitled KNAPSACK"}),
    "Study": ("study", {"id": "1"}),
    "Brief": ("brief", {"study": "1"}),
}
SCRIPT = """
import streamlit as st
from app import navigation
from app.pages import {name}

st.navigation(navigation.pages())
{name}.show()
"""


def fill(home: Path, studies: int) -> None:
    """Run one study, then copy its rows until the home folder holds that many studies."""
    home.mkdir()
    run_command(cases.long_table(300).write(home, methods=METHODS, seeds=SEEDS), home, workers=1)
    with open_home(home).writing() as session:
        first = session.scalar(select(func.count()).select_from(RunRow))
        copies = range(1, studies)
        _copy(session, StudyRow.__table__, [{"id": copy} for copy in copies])
        _copy(session, RunRow.__table__, [{"id": copy * first, "study_id": copy} for copy in copies])
        _copy(session, ResultRow.__table__, [{"run_id": copy * first} for copy in copies])


def _copy(session: Session, rows_of: Table, shifts: list[dict[str, int]]) -> None:
    rows = session.execute(select(rows_of)).mappings().all()
    moved = [{**row, **{key: row[key] + by for key, by in shift.items()}} for shift in shifts for row in rows]
    session.execute(insert(rows_of), moved)


def open_page(visit: str, home: Path) -> None:
    """As the first visitor does: nothing is cached."""
    name, query = VISITS[visit]
    os.environ["DFLBOARD_HOME"] = str(home)
    st.cache_resource.clear()
    st.cache_data.clear()
    page = AppTest.from_string(SCRIPT.format(name=name), default_timeout=120)
    page.query_params.update(query)
    if page.run().exception or page.error:
        raise SystemExit(
            f"The page '{name}' failed: {[shown.value for shown in (*page.exception, *page.error)]}"
        )


def rows(homes: list[Path]) -> Iterator[list[str]]:
    for name in VISITS:
        open_page(name, homes[0])
        seconds = in_turn(*(partial(cpu_seconds, partial(open_page, name, home)) for home in homes))
        for studies, home, taken in zip(STORED, homes, seconds, strict=True):
            grew = ratio(taken, seconds[0]) if home != homes[0] else ""
            yield [name, f"{studies:,}", duration(taken), grew]


def main() -> None:
    logging.disable(logging.WARNING)  # Streamlit warns at every run that no server is there
    with tempfile.TemporaryDirectory() as folder:
        homes = [Path(folder, str(studies)) for studies in STORED]
        for home, studies in zip(homes, STORED, strict=True):
            fill(home, studies)
        table(
            "Opening a page",
            ["Page", "Stored studies", "Time", f"Against {STORED[0]}"],
            rows(homes),
        )
    if "torch" in sys.modules:
        raise SystemExit("Opening a page imported torch.")
    print("\nNo page imported torch.")


if __name__ == "__main__":
    main()
