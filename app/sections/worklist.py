"""Decisions for new rows: the list with its reasons, who is served, and the schedule or the history."""

from collections.abc import Callable
from datetime import date
from functools import partial

import pandas as pd
import streamlit as st

from app.charts.orders import history_and_orders, one_items_orders
from app.display import chart, csv_download, download, table, warnings
from app.forms.wording import Controls
from app.tables.headings import readable
from app.tables.worklist import (
    RANGE_TITLES,
    first_date,
    group_table,
    history_points,
    in_order,
    listing,
    quota_effect,
    totals,
)
from app.text import gap_note, long_date, plain, words
from core.charts.style import ACCENT, specification, to_svg
from core.decisions import headers
from core.decisions.columns import beside
from core.decisions.table import DecisionTable
from core.methods.method import Method
from core.study.schema import Study
from core.tables.writing import to_csv, to_excel

_ROWS_ON_SCREEN, _GROUPS_ON_SCREEN = 5_000, 50
_CHARTS, _MOST_CHARTS = 9, 30


def show(
    decided: DecisionTable,
    without_quotas: DecisionTable | None,
    study: Study,
    method: Method,
    offer_files: Callable[[pd.Index], None] | None = None,
) -> None:
    """Show decisions for new rows: their warnings, totals, list and charts.

    `offer_files`, if given, draws the download buttons in place of `downloads`.
    """
    warnings(map(Controls().message, decided.warnings))
    if (start := first_date(decided)) and start.date() < date.today():
        st.info(
            f"{long_date(start)} is in the past. For a coming date, upload a history that is up to date.",
            icon=":material/history:",
        )
    with st.container(horizontal=True, gap="medium"):
        for label, value in totals(decided, study.problem).items():
            st.metric(label, plain(value), width="content")
    if decided.gap:
        st.caption(gap_note(decided.gap))
    if decided.periods is not None:
        _schedule(decided.periods, decided, study)
    _list(decided, study, offer_files or partial(downloads, decided, study))
    if not (method.gives_forecasts or decided.ranges.exist):
        st.caption(
            "This method's predicted numbers serve only to reach a decision. Do not read them as forecasts."
        )
    if decided.groups is not None:
        st.subheader("Who is served", anchor=False)
        shares = group_table(decided.groups, decided.kind)
        table(shares.head(_GROUPS_ON_SCREEN), key="groups")
        csv_download(shares, "groups")
        if without_quotas is not None:
            st.caption(plain(quota_effect(decided, without_quotas)))
    if decided.periods is None and (points := history_points(decided)) is not None:
        _histories(points, words(study.problem.predict[0]))


def downloads(decided: DecisionTable, study: Study, rows: pd.Index) -> None:
    download("CSV", "decisions.csv", lambda: to_csv(listing(decided, study, rows)))
    download("Excel", "decisions.xlsx", lambda: to_excel(listing(decided, study, rows, for_excel=True)))
    download("For scripts", "decide.csv", lambda: to_csv(decided.table), quiet=True)


def _list(decided: DecisionTable, study: Study, offer_files: Callable[[pd.Index], None]) -> None:
    is_choice = decided.kind.yes_or_no
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = in_order(decided, is_choice and st.toggle("Only the chosen", value=True))
        offer_files(rows)  # on the left, since the table's own toolbar comes up over its top right corner
    st.dataframe(listing(decided, study, rows[:_ROWS_ON_SCREEN], for_screen=True), hide_index=True)
    if len(rows) > _ROWS_ON_SCREEN:
        st.caption(f"The first {_ROWS_ON_SCREEN:,} of {len(rows):,} rows. The downloads have them all.")
    notes = (
        (is_choice, "A decision of 1 means chosen, and 0 means not chosen."),
        (bool(decided.kind.note), decided.kind.note),
        (decided.ranges.fit_decisions, "Four times in five, what happens lies between “Low” and “High”."),
        (
            "from_cut" in decided.ranks,
            "“From the cut” is how far the method's score, per unit of any cost, lies above the end of the list.",
        ),
        (
            decided.reasons.exist,
            "A reason ends with how far it moved the method's score.",
        ),
    )
    st.caption(" ".join(note for applies, note in notes if applies))


def _schedule(periods: pd.DataFrame, decided: DecisionTable, study: Study) -> None:
    """Draw the schedule of an instance that the user picks. Add a table of `periods` unless it has the decisions."""
    names, replaced = periods["instance"].unique(), []
    if decided.ranges.fit_periods:
        periods, replaced = (
            beside(periods, decided.ranges.of_periods),
            [headers.predicted(study.problem.predict[0])],
        )
    name = st.selectbox("Decision", names[:_ROWS_ON_SCREEN], width=360) if len(names) > 1 else names[0]
    own = periods[periods["instance"] == name]
    if (picture := decided.kind.picture(own, ACCENT)) is not None:
        chart(specification(picture, str(name)), "schedule")
    if "decision" not in periods:
        with st.expander("The periods as a table", type="compact"):
            st.dataframe(readable(own.drop(columns=replaced), study, **RANGE_TITLES), hide_index=True)
            csv_download(periods, "periods")


def _histories(points: pd.DataFrame, quantity: str) -> None:
    st.subheader("Each item's history, and what comes next", anchor=False)
    items = list(points["item"].unique())
    if len(items) > _CHARTS:
        items = st.multiselect("Items", items, items[:_CHARTS], max_selections=_MOST_CHARTS)
    if items:
        points = points[points["item"].isin(items)]
        # A chart per item, because one chart of panels cannot wrap to the window's width.
        grid = st.container(key="chart-orders").grid(3, min_column_width=280)
        for place, (item, own) in enumerate(points.groupby("item", sort=False)):
            with grid.container():
                chart(one_items_orders(own, str(item), quantity), f"orders-{place}", save=False)
        with st.container(horizontal_alignment="right"):
            drawing = partial(history_and_orders, points, quantity)
            download("SVG", "orders.svg", lambda: to_svg(specification(drawing())), quiet=True)
