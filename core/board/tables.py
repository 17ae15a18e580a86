"""A board as tables and sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import pandas as pd

from core.board.board import Board, Cell, Standing
from core.board.statistics import FEWEST_SAMPLES
from core.errors import counted
from core.evaluation.formats import MISSING, named
from core.evaluation.metrics import Metric
from core.tables.latex import to_latex

NOT_APPLICABLE = "n/a"
KEPT_START = "°"


def cell_table(board: Board) -> pd.DataFrame:
    """Return the cells as text, with a row for each problem and setting, and a column for each method."""
    rows = [
        [row.title, *(cell_text(row.cells.get(label), board.metric) for label in board.order)]
        for row in board.rows
    ]
    return pd.DataFrame(rows, columns=["Problem", *board.order])


def cell_text(cell: Cell | None, metric: Metric) -> str:
    if cell is None or cell.mean is None:
        return gap_text(cell)
    return _marked(metric.write(cell.mean, cell.sd), cell)


def ratio_cell_text(cell: Cell | None) -> str:
    if cell is None or cell.mean is None:
        return gap_text(cell)
    return MISSING if cell.ratio is None else _marked(f"{cell.ratio:.2f}", cell)


def gap_text(cell: Cell | None) -> str:
    """Return the word that stands in a cell without a figure."""
    if cell is None:
        return "not run"
    return (
        ", ".join(NOT_APPLICABLE if state == "not applicable" else state for state in cell.missing) or MISSING
    )


def caption(board: Board) -> str:
    """Say what the cells hold, and what varies behind their ±."""
    better = "Higher" if board.metric.more_is_better else "Lower"
    counts = sorted({cell.draws for cell in board.cells if cell.draws > 1})
    draws = " to ".join(map(str, dict.fromkeys([*counts[:1], *counts[-1:]])))
    spread = f" Mean ± standard deviation over {draws} draws of the data." if counts else ""
    return f"{board.metric.axis}. {better} is better.{spread}"


def footnotes(board: Board) -> Iterator[str]:
    """Yield an explanation of each mark that the cells have."""
    if any(cell.draws and cell.kept_start == cell.draws for cell in board.cells):
        yield f"{KEPT_START} Training did not improve on its starting fit, so the method kept that."
    if any("not applicable" in cell.missing for cell in board.cells):
        yield f"{NOT_APPLICABLE}: the method does not fit the problem."
    if len({one.rows for one in board.ranking}) > 1:
        yield "Ranks compare two methods only where both ran. A ratio covers its method's own rows."
    for label in board.mixed:
        yield f"{named(label)} does not have the same method, predictor and options in every study."
    if any("failed" in cell.missing for cell in board.cells):
        yield "A method ranks last where a run of it failed. Its ratio leaves those draws out, and has no interval."
    if any(cell.draws and cell.ratio is None for cell in board.cells if cell.label == board.baseline):
        yield "A trial has no regret, so it counts in the ranks and not in the ratios."


def ranking_table(board: Board) -> pd.DataFrame:
    """Return the ranking as text, best first."""
    rows = [
        {
            "Method": one.label,
            "Mean rank": f"{one.mean_rank:.2f}",
            f"Regret ÷ {board.baseline}'s": ratio_text(one) if one.label != board.baseline else "1",
            "Rows": f"{one.rows} of {len(board.rows)}" + (f", {one.failed} failed" if one.failed else ""),
            "Proven to outrank": ", ".join(label for label in board.order if label in one.ahead_of)
            or MISSING,
        }
        for one in board.ranking
    ]
    return pd.DataFrame(rows)


def ratio_text(one: Standing) -> str:
    if one.ratio is None:
        return MISSING
    return f"{one.ratio:.2f}" + ("" if one.low is None else f" ({one.low:.2f} to {one.high:.2f})")


def conclusion(board: Board) -> str:
    """Say which method ranks first, and what is proven against the baseline."""
    if len(board.ranking) < 2:
        return "There is nothing to compare until two methods have a result."
    first, baseline = board.ranking[0], named(board.baseline)
    tied = [named(one.label) for one in board.ranking if one.mean_rank - first.mean_rank < 1e-9]
    said = f"{' and '.join(tied)} {'rank' if tied[1:] else 'ranks'} first"
    if first.label != board.baseline and first.ratio is not None and not tied[1:]:
        said += f", with {first.ratio:.2f} times the regret of {baseline}"
    if level := [
        named(one.label)
        for one in board.ranking[len(tied) :]
        if one.rows > first.rows and one.label not in first.beats
    ]:
        said += f". Where both ran, though, {named(first.label)} is no better than {' or '.join(level)}"
    if board.samples < FEWEST_SAMPLES:
        return f"{said}. Nothing is proven on {counted(board.samples, 'data set')}: add draws or problems."
    better = [one for one in board.ranking if one.high is not None and one.high < 1]
    worse = [named(one.label) for one in board.ranking if one.low is not None and one.low > 1]
    proven = f"{counted(len(better), 'method')} {'are' if better[1:] else 'is'}" if better else "No method is"
    said += f". {proven} proven to have less regret than {baseline}."
    return said + (f" Proven to have more: {', '.join(worse)}." if worse else "")


def latex_table(board: Board) -> str:
    """Return the cells as a `tabular`, with the mean ranks and the ratios as its last rows."""
    table, standings = cell_table(board), {one.label: one for one in board.ranking}
    for title, write in (("Mean rank", lambda one: f"{one.mean_rank:.2f}"), ("Regret ratio", ratio_text)):
        figures = (write(standings[label]) if label in standings else MISSING for label in board.order)
        table.loc[len(table)] = [title, *figures]
    return to_latex(table, caption(board), list(footnotes(board)))


def cell_frame(board: Board) -> pd.DataFrame:
    """Return a row for each cell with its numbers, and a column for each setting."""
    settings = pd.DataFrame([dict(cell.setting) for cell in board.cells], dtype=object)
    frame = pd.DataFrame(map(asdict, board.cells)).drop(columns="setting")
    frame["missing"] = frame["missing"].map(_states)
    frame["studies"] = [" ".join(map(str, studies)) for studies in frame["studies"]]
    frame.insert(2, "metric", board.metric.key)
    settings.columns = [f"setting_{key}" if key in frame else key for key in settings.columns]
    return pd.concat([frame.iloc[:, :1], settings, frame.iloc[:, 1:]], axis="columns")


def _marked(figure: str, cell: Cell) -> str:
    figure += KEPT_START * (cell.kept_start == cell.draws)
    return f"{figure} ({_states(cell.missing)})" if cell.missing else figure


def _states(missing: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {state}" for state, count in missing.items())
