"""The charts of a board: its heat map, ranks, ratios, training times, and regret along a setting."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd

from core.board.board import Board, Cell, Row, differing, row_title
from core.board.tables import ratio_cell_text, ratio_text
from core.charts.style import ACCENT, FAINT, MUTED, TICKS, by_method, method_colours, styled
from core.evaluation.formats import words

BETTER, WORSE = (20, 144, 156), (213, 94, 0)
FULL_SHADE = 3.0  # the ratio, either way, that gets the strongest colour
MOST_LINES = 7  # that one chart can tell apart
_ROW_HEIGHT = 26


def shade(cell: Cell | None) -> str:
    """Return a cell's colour in the heat map. It is see-through, so that text shows on a light and a dark page."""
    if cell is None or cell.ratio is None:
        return "transparent"
    strength = min(abs(math.log(cell.ratio, FULL_SHADE)), 1.0) ** 0.7
    red, green, blue = BETTER if cell.ratio < 1 else WORSE
    return f"rgba({red}, {green}, {blue}, {0.55 * strength:.2f})"


def board_charts(board: Board) -> dict[str, alt.TopLevelMixin]:
    """Return all the charts that apply to a board, by name, styled for a notebook or a file."""
    charts: dict[str, alt.TopLevelMixin] = {"heat_map": heat_map(board)}
    if board.ranking:
        charts["ranks"] = ranks(board)
    if has_ratios(board):
        charts |= {"ratios": ratios(board), "time": against_time(board)}
    for key in numeric_settings(board):
        charts |= {
            f"along {key}: {title}": chart
            for title, chart in along(board, key, board.order[:MOST_LINES]).items()
        }
    return {name: styled(chart) for name, chart in charts.items()}


def has_ratios(board: Board) -> bool:
    return any(one.ratio is not None for one in board.ranking)


def heat_map(board: Board) -> alt.LayerChart:
    """Draw each cell's regret over the baseline's."""
    frame = pd.DataFrame(
        {"row": row.title, "method": label, "text": ratio_cell_text(cell), "shade": shade(cell)}
        for row in board.rows
        for label in board.order
        for cell in [row.cells.get(label)]
    )
    bare: dict[str, Any] = {"domain": False, "ticks": False, "labelLimit": 400, "labelPadding": 6}
    base = alt.Chart(frame).encode(
        x=alt.X("method:N", sort=None, title=_ratio_title(board)).axis(orient="top", labelAngle=-35, **bare),
        y=alt.Y("row:N", sort=None, title=None).axis(**bare),
    )
    tiles = base.mark_rect(stroke=FAINT).encode(fill=alt.Fill("shade:N", scale=None))
    return alt.LayerChart(layer=[tiles, base.mark_text().encode(text="text:N")]).properties(
        width=alt.Step(66), height=alt.Step(_ROW_HEIGHT)
    )


def ranks(board: Board) -> alt.LayerChart:
    """Draw each method's mean rank, and in its row a tick at each method that it is proven to outrank."""
    by_label = {one.label: one.mean_rank for one in board.ranking}
    order = list(by_label)
    scale = alt.Scale(domain=[1, max(len(order), 2)], nice=False, padding=10)
    x, y = (
        alt.X("rank:Q", title="Mean rank (1 is best)", scale=scale).axis(tickMinStep=1),
        _methods_axis(order),
    )
    own = pd.DataFrame({"method": order, "rank": by_label.values()})
    beaten = [(one.label, other, by_label[other]) for one in board.ranking for other in one.ahead_of]
    proofs = alt.Chart(pd.DataFrame(beaten, columns=["method", "outranks", "rank"]))
    layers = [
        proofs.mark_tick(color=ACCENT, thickness=2, size=12, opacity=0.8).encode(x, y, tooltip="outranks:N"),
        alt.Chart(own)
        .mark_circle(size=110, color=ACCENT, opacity=1)
        .encode(x, y, tooltip=["method:N", alt.Tooltip("rank:Q", format=".2f")]),
    ]
    return alt.LayerChart(layer=layers).properties(height=_ROW_HEIGHT * len(order))


def ratios(board: Board) -> alt.LayerChart:
    """Draw each method's regret over the baseline's, with its interval."""
    rows = [
        (one.label, one.ratio, one.low or one.ratio, one.high or one.ratio, ratio_text(one))
        for one in board.ranking
        if one.ratio is not None
    ]
    frame = pd.DataFrame(rows, columns=["method", "ratio", "low", "high", "figure"])
    base = alt.Chart(frame).encode(y=_methods_axis(list(frame["method"])), tooltip=["method:N", "figure:N"])
    x = alt.X("low:Q", title=_ratio_title(board), scale=alt.Scale(type="log", nice=False, padding=10))
    line = base.mark_rule(color=ACCENT, opacity=0.5, strokeWidth=4, strokeCap="round")
    layers = [
        line.encode(x=x.axis(format=TICKS, tickCount=5, labelOverlap=True, grid=False), x2="high:Q"),
        base.mark_circle(size=110, color=ACCENT, opacity=1).encode(x="ratio:Q"),
        alt.Chart().mark_rule(color=MUTED, strokeDash=[4, 3], aria=False).encode(x=alt.datum(1)),
    ]
    return alt.LayerChart(layer=layers).properties(height=_ROW_HEIGHT * len(frame))


def against_time(board: Board) -> alt.LayerChart:
    """Draw each method's ratio against its time to train. One that lacks some rows is hollow."""
    points = [
        (one.train_seconds, one.ratio, one.label, one.rows == len(board.rows))
        for one in board.ranking
        if one.ratio is not None and one.train_seconds is not None
    ]
    frame = pd.DataFrame(points, columns=["seconds", "ratio", "method", "whole"])
    scale = alt.Scale(type="log", nice=False, padding=36)
    base = alt.Chart(frame).encode(
        x=alt.X("seconds:Q", title="Seconds to train", scale=scale).axis(
            format=TICKS, tickCount=4, grid=False
        ),
        y=alt.Y("ratio:Q", title=_ratio_title(board), scale=alt.Scale(zero=False, padding=20)).axis(
            tickCount=5
        ),
        tooltip=["method:N", alt.Tooltip("ratio:Q", format=".2f"), alt.Tooltip("seconds:Q", format=".2~g")],
    )
    whole = base.transform_filter("datum.whole")
    layers = [
        base.mark_point(size=90, color=MUTED, fill="transparent"),
        whole.mark_circle(size=130, color=ACCENT, opacity=1),
        (base if len(frame) <= MOST_LINES else whole).mark_text(dy=15).encode(text="method:N"),
    ]
    return alt.LayerChart(layer=layers).properties(height=300)


def numeric_settings(board: Board) -> list[str]:
    """Return the settings along which a curve can be drawn."""
    return [key for key in differing(row.shown for row in board.rows) if _curves(board, key)]


def along(board: Board, key: str, labels: Sequence[str]) -> dict[str, alt.LayerChart]:
    """Draw some methods' cells against one setting: by title, a chart for each problem and value of the others."""
    colours = method_colours(labels)
    return {title: _curve(board, key, rows, colours) for title, rows in _curves(board, key).items()}


def _curves(board: Board, key: str) -> dict[str, list[Row]]:
    """Group the rows that differ only in one numeric setting. A row that has no such partner is left out."""
    groups = defaultdict(list)
    for row in board.rows:
        if type(row.shown.get(key)) in (int, float):
            groups[row.family, tuple(item for item in row.shown.items() if item[0] != key)].append(row)
    return {
        row_title(rows[0].problem, dict(others)): rows
        for (_, others), rows in groups.items()
        if len({row.setting[key] for row in rows}) > 1
    }


def _curve(board: Board, key: str, rows: list[Row], colours: Mapping[str, str]) -> alt.LayerChart:
    points = [
        (row.setting[key], cell.label, cell.mean, cell.mean - (cell.sd or 0), cell.mean + (cell.sd or 0))
        for row in rows
        for cell in row.cells.values()
        if cell.mean is not None and cell.label in colours
    ]
    frame = pd.DataFrame(points, columns=["value", "method", "mean", "low", "high"])
    values = sorted({row.setting[key] for row in rows})
    scale = alt.Scale(
        type="log" if 0 < 20 * values[0] < values[-1] else "linear", zero=False, nice=False, padding=14
    )
    written = ".1~%" if board.metric.share else TICKS
    base = alt.Chart(frame).encode(
        x=alt.X("value:Q", title=words(key), scale=scale).axis(
            values=values, format=TICKS, labelOverlap=True
        ),
        color=by_method(colours, frame["method"]).legend(title=None, columns=3, labelLimit=110),
        tooltip=["method:N", alt.Tooltip("mean:Q", format=".2%" if board.metric.share else ",.4~g")],
    )
    y = alt.Y("mean:Q", title=board.metric.name, scale=alt.Scale(zero=False)).axis(
        format=written, tickCount=5
    )
    layers = [
        base.mark_line().encode(y=y),
        base.mark_rule(opacity=0.4).encode(y="low:Q", y2="high:Q"),
        base.mark_circle(size=55, opacity=1).encode(y="mean:Q"),
    ]
    return alt.LayerChart(layer=layers).properties(height=240)


def _methods_axis(order: list[str]) -> alt.Y:
    axis = alt.Axis(domain=False, ticks=False, labelLimit=150, labelPadding=6)
    return alt.Y("method:N", scale=alt.Scale(domain=order), title=None, axis=axis)


def _ratio_title(board: Board) -> str:
    return f"Regret ÷ {board.baseline}'s (lower is better)"
