"""A board on the Compare page: its conclusion, its heat map and its charts."""

from pathlib import Path

import streamlit as st

from app.display import chart, csv_download, download, table
from app.report import to_json
from app.tables.heat_map import heat_map_html, views
from app.text import plain
from core.board import tables
from core.board.board import Board
from core.charts import board as charts
from core.charts.style import specification, to_svg
from core.evaluation.metrics import INFEASIBILITY
from core.methods.registry import METHODS
from core.tables.writing import to_csv

_STYLE = Path(__file__).parents[1] / "assets" / "compare.css"
_MOST_CURVES = 12


def show(board: Board) -> None:
    st.markdown(f"**{plain(tables.conclusion(board))}**", width=860)
    _heat_map(board)
    if len(board.ranking) > 1:
        _ranking(board)
        if charts.has_ratios(board):
            st.subheader("What the gain costs in time", anchor=False)
            st.caption("Both are geometric means over a method's rows. A hollow point lacks some rows.")
            chart(charts.against_time(board), "regret-against-time")
    if board.ranking and (keys := charts.numeric_settings(board)):
        _along(board, keys)
    if known := [METHODS[label] for label in board.order if label in METHODS]:
        with st.expander("What the methods are"):
            st.markdown("\n".join(f"- **{plain(one.name)}:** {plain(one.summary)}" for one in known))


@st.fragment
def _heat_map(board: Board) -> None:
    writers = views(board)
    view = st.segmented_control(
        "The cells show",
        list(writers),
        default=next(iter(writers)),
        required=True,
        label_visibility="collapsed",
    )
    meanings = {board.metric.name: tables.caption(board), INFEASIBILITY.name: INFEASIBILITY.meaning}
    colours = f"Teal is less regret than “{board.baseline}” has, and orange more." * charts.has_ratios(board)
    meanings["Against the baseline"] = "A method's mean regret divided by the baseline's."
    opens = "A cell opens its study, or that of its first draw." * bool(board.studies)
    st.caption(plain(" ".join([meanings.get(view, ""), colours, opens])))
    st.html(_STYLE)
    with st.container(gap="xsmall"):
        st.html(heat_map_html(board, writers[view]))
        if notes := list(tables.footnotes(board)):
            st.caption("  \n".join(map(plain, notes)))
        with st.container(horizontal=True, horizontal_alignment="right"):
            download("CSV", "cells.csv", lambda: to_csv(tables.cell_frame(board)), quiet=True)
            download("LaTeX", "cells.tex", lambda: tables.latex_table(board), quiet=True)
            download("SVG", "heat-map.svg", lambda: to_svg(specification(charts.heat_map(board))), quiet=True)
            download("JSON", "comparison.json", lambda: to_json(board.to_dict()), quiet=True)


def _ranking(board: Board) -> None:
    st.subheader("The methods in order", anchor=False)
    st.caption(
        "A tick marks each method that this one is proven to outrank. A ratio's line is its interval. "
        "Together they hold with 95% confidence, for new data on these same problems."
    )
    left, right = st.columns(2, gap="large")
    with left:
        chart(charts.ranks(board), "ranks")
    if charts.has_ratios(board):
        with right:
            chart(charts.ratios(board), "ratios")
    with st.expander("The ranking as a table", type="compact"):
        table(ranking := tables.ranking_table(board), key="ranking")
        csv_download(ranking, "ranking")


@st.fragment
def _along(board: Board, keys: list[str]) -> None:
    st.subheader("Along a setting", anchor=False)
    key = st.radio("Setting", keys, format_func=plain, horizontal=True) if keys[1:] else keys[0]
    first = board.order[: charts.MOST_LINES]
    labels = st.multiselect("Methods to draw", board.order, first) if first != board.order else first
    st.caption(plain(tables.caption(board)))
    curves = charts.along(board, key, labels)
    grid = st.grid(2, min_column_width=320)
    for number, (title, curve) in enumerate(list(curves.items())[:_MOST_CURVES], start=1):
        with grid.container():
            chart(specification(curve, title), f"along-{number}")
    if len(curves) > _MOST_CURVES:
        st.caption(f"These are the first {_MOST_CURVES} of {len(curves)}. The CSV above has every figure.")
