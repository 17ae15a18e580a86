"""A whole suite in the calling process, with no database and no server, and what it finds."""

import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from core.board import tables
from core.board.board import Board
from core.board.measurement import Measurement, measurements
from core.data.task import DivergenceError
from core.errors import InputError
from core.library.given_study import with_own_code
from core.library.user_input import as_builtin
from core.runs.progress_line import ProgressLine
from core.runs.train import execute
from core.suites.members import Member, members
from core.suites.schema import Suite, load_study_or_suite, parse_suite
from core.tables import Files

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True, repr=False)
class SuiteFindings:
    """What `run_suite` found. Print it for the table of cells, the ranking and the conclusion.

    Attributes:
        metric: The key of the results that the cells hold.
        cells: A row per problem, setting and method, with the `mean` and `sd` over its `draws`.
        ranking: A row per method, best first, with its `mean_rank`, and its `ratio` from `low` to `high`.

    Example:
        >>> import dflboard
        >>> problems = [{"example": "cubic", "set": {"train": 10, "test": 10}, "draws": 2}]
        >>> found = dflboard.run_suite({"methods": ["pfl"], "problems": problems}, progress=False)
        >>> found.cells[["problem", "label", "draws"]].values.tolist()
        [['cubic', 'pfl', 2]]
    """

    metric: str
    cells: pd.DataFrame
    ranking: pd.DataFrame
    _board: Board

    def table(self) -> pd.DataFrame:
        """Return the cells as text, with a row per problem and setting, and a column per method."""
        table = tables.cell_table(self._board)
        return table.iloc[:, 1:].set_axis(list(table.iloc[:, 0]))

    def latex(self) -> str:
        """Return the table as LaTeX: a `tabular` for the booktabs package."""
        return tables.latex_table(self._board)

    def charts(self) -> dict[str, "alt.TopLevelMixin"]:
        """Return the Compare page's Altair charts, by name."""
        from core.charts.board import board_charts  # Altair is slow to import

        return board_charts(self._board)

    def to_dict(self) -> dict[str, Any]:
        """Return what `dflboard run --json` prints for a suite. It has no `studies`, since none is stored."""
        return self._board.to_dict()

    def __repr__(self) -> str:
        ranking = tables.ranking_table(self._board).to_string(index=False)
        return "\n\n".join(
            [tables.caption(self._board), self.table().to_string(), ranking, *self._sentences()]
        )

    def _repr_html_(self) -> str:
        first, *others = (
            f"<p>{html.escape(text)}</p>" for text in (tables.caption(self._board), *self._sentences())
        )
        shown = self.table().to_html() + tables.ranking_table(self._board).to_html(index=False)
        return f'<div class="tex2jax_ignore mathjax_ignore">{first}{shown}{"".join(others)}</div>'

    def _sentences(self) -> list[str]:
        return [*tables.footnotes(self._board), tables.conclusion(self._board)]


def run_suite(suite: Mapping[str, Any] | str | Path, *, progress: bool = True) -> SuiteFindings:
    """Train a suite's methods on all its problems in this process, with no database and no server.

    Args:
        suite: A suite file's path, or a dict with the same keys. In a dict, a method may hold your own predictor or
            loss, as in `run_study`.
        progress: Whether to show the progress on standard error.

    Returns:
        The `SuiteFindings`: the cells and the ranking. A run that diverges or whose solver gives up counts as failed.

    Raises:
        InputError: If the suite or any of its data has a fault, before anything is trained. Or if your code raises.

    Example:
        >>> import dflboard
        >>> problems = [{"example": "grid", "vary": {"degree": [1, 6]}, "set": {"train": 20, "test": 10}}]
        >>> dflboard.run_suite({"methods": ["pfl"], "problems": problems}, progress=False).table().index.tolist()
        ['grid, degree 1', 'grid, degree 6']
    """
    board = Board.of(measure(members(*_suite_and_files(suite)), progress))
    cells, ranking = (pd.DataFrame(map(asdict, rows)) for rows in (board.cells, board.ranking))
    return SuiteFindings(board.metric.key, cells.drop(columns="studies"), ranking, board)


def measure(studies: Sequence[Member], progress: bool) -> list[Measurement]:
    """Check all of a suite's studies, and then carry out their runs one by one."""
    for member in studies:
        member.prepared()
    numbers = count(1)
    with ProgressLine(sum(member.runs for member in studies), progress) as line:
        return [
            measurement
            for member in studies
            for measurement in measurements(
                member.study, member.origin, list(_records(member, numbers, line))
            )
        ]


def _records(member: Member, numbers: Iterator[int], line: ProgressLine) -> Iterator[dict[str, Any]]:
    prepared = member.prepared()
    for key, run in zip(prepared.study.runs(), numbers, strict=False):
        try:
            yield from execute(prepared, key, line.of_run(run, key)).records(run, key)
        except (DivergenceError, InputError) as error:
            if isinstance(error, InputError) and error.code == "own_code":
                raise
            yield asdict(key) | {"status": "failed", "error": str(error)}


def _suite_and_files(given: Mapping[str, Any] | str | Path) -> tuple[Suite, Files]:
    if isinstance(given, str | Path):
        suite, files = load_study_or_suite(Path(given))
        if not isinstance(suite, Suite):
            raise InputError(
                f"{given} is a study, with no [[problems]]. Use run_study.", code="not_applicable"
            )
        return suite, files
    if not isinstance(given, Mapping):
        raise InputError("Give the suite as a dict or a file's path.", code="missing_option")
    suite_tables = as_builtin(given)
    problems = suite_tables.get("problems")
    for table in (suite_tables, *(problems if isinstance(problems, list) else ())):
        if isinstance(table, dict) and isinstance(methods := table.get("methods"), list):
            table["methods"] = [with_own_code(method, number) for number, method in enumerate(methods)]
    return parse_suite(suite_tables), Files(Path.cwd())
