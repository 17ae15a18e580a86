"""Both papers' tables and figures, ours beside theirs."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import streamlit as st

from app import display, navigation
from app.charts.papers import panel_chart
from app.reproduction import Reproduction
from app.sections import suite_progress
from app.session import store
from app.tables.papers import (
    AT_LIMIT_NOTE,
    FIGURES_NOTE,
    MEASURED_NOTE,
    panels,
    phone_style,
    side_by_side,
    under_plain_names,
)
from app.text import counted, duration, plain
from core.charts.style import method_colours
from core.errors import listing
from core.papers.figures import measured_cells
from core.papers.paper import Cell, Paper, Table
from core.papers.registry import PAPERS
from db.studies import Counts, ListedStudy

REFRESH_SECONDS = 3
_SIZES = ("full", "quick")


def show() -> None:
    st.title("Papers", anchor=False)
    st.write("dflboard implements two published works. Here it repeats their experiments, on simulated data.")
    _conclusions()
    st.header("The figures", anchor=False)
    _overview()
    reproduction = _choose()
    paper = reproduction.paper
    st.caption(plain(paper.citation))
    with st.container(border=True):
        _status(reproduction)
    for title, sentences in (
        ("What the terms mean", paper.terms),
        ("Where our data or assumptions differ", paper.notes),
    ):
        if sentences:
            with st.expander(title):
                _bullets(sentences)
    if paper.figures and _prefers_measured(reproduction.counts()):
        st.caption(plain(f"{MEASURED_NOTE} {FIGURES_NOTE}"))
        _tables(paper, measured_cells(paper.figures))
    else:
        unfinished = reproduction.share_left() > 0
        st.caption(plain(FIGURES_NOTE) + unfinished * " Until every run is done, a mean may rest on fewer.")
        cells = reproduction.cells()
        _tables(paper, cells)
        if findings := paper.findings(cells):
            st.subheader("What these figures say", anchor=False)
            _bullets(findings)
    _studies(reproduction.studies())


def _conclusions() -> None:
    """Show a card for each paper, with the conclusions from the full run whose results ship with dflboard."""
    grid = st.grid(2, min_column_width=320, border=True)
    for paper in PAPERS.values():
        if paper.figures:
            with grid.container():
                st.subheader(plain(f"{paper.name.upper()}: what our full run found"), anchor=False)
                _bullets(paper.conclusions(measured_cells(paper.figures)))


@st.fragment(run_every=REFRESH_SECONDS)
def _overview() -> None:
    """Show the state of every reproduction that was started here, whichever one is chosen below."""
    for name, size in product(PAPERS, _SIZES):
        counts = Reproduction(store(), PAPERS[name], size == "quick").counts()
        if counts.total:
            st.markdown(f":material/science: **{plain(name.upper())}, {size}:** {_state(counts)}")


def _state(counts: Counts) -> str:
    if counts.active:
        return f"Running. {counts.done:,} of {counted(counts.total, 'run')} done."
    if counts.done == counts.total:
        return f"Finished. {counted(counts.done, 'run')} done."
    ended = {"done": counts.done, "failed": counts.failed, "cancelled": counts.cancelled}
    tally = ", ".join(f"{counted(count, 'run')} {how}" for how, count in ended.items() if count)
    return f"{'Stopped' if counts.cancelled else 'Ended'}. {tally}."


def _prefers_measured(counts: Counts) -> bool:
    """Ask which figures to show. Return True for those shipped with dflboard, and False for those run here.

    The latter are the default once a run is done.
    """
    sources = ["Shipped with dflboard", "Run here"]
    return st.radio("Our figures", sources, int(counts.done > 0), horizontal=True) == sources[0]


def _choose() -> Reproduction:
    """Ask for a paper and for the full or quick size, and return that reproduction. The URL keeps both choices."""
    linked: dict[str, Any] = {"horizontal": True, "bind": "query-params"}
    with st.container(horizontal=True, gap="medium"):
        titles = [plain(PAPERS[name].title) for name in PAPERS]
        name = st.radio("Paper", list(PAPERS), format_func=str.upper, captions=titles, key="paper", **linked)
        paper = PAPERS[name]
        size = st.radio(
            "Size", _SIZES, format_func=str.title, help=plain(paper.reduced), key="size", **linked
        )
    return Reproduction(store(), paper, size == "quick")


def _status(reproduction: Reproduction) -> None:
    counts = reproduction.counts()
    if reproduction.quick:
        st.write(plain(reproduction.paper.reduced))
    if counts.active:
        suite_progress.show(reproduction.home, [study.id for study in reproduction.studies()])
    elif not reproduction.share_left():
        st.write(_state(counts))
    else:
        _offer(reproduction, counts)


def _offer(reproduction: Reproduction, counts: Counts) -> None:
    if failed := counts.failed:
        display.warnings([f"{counted(failed, 'run')} failed. The studies at the end of the page say why."])
    if counts.cancelled:
        stopped = [study.name for study in reproduction.studies() if study.counts.cancelled]
        st.write(f"**{plain(_state(counts))}**")
        st.caption(plain(f"The cancelled runs belong to {listing(stopped, most=3)}."))
    missing = "what is missing" if counts.total else "it here"
    left = duration(reproduction.expected_seconds())
    st.write(f"Running {missing} would take about {left}. You can close the page meanwhile.")
    if st.button("Run what is missing", type="primary", icon=":material/play_arrow:"):
        bar, text = st.empty(), "Generating the data"
        with display.refusals():
            reproduction.queue(lambda share: bar.progress(share, text))
            st.rerun()


def _tables(paper: Paper, cells: list[Cell]) -> None:
    cells = under_plain_names(paper, cells)
    colours = method_colours(cell.label for cell in cells)
    for table in paper.tables:
        own = [cell for cell in cells if cell.table == table.name]
        st.subheader(plain(table.title), anchor=False)
        if table.caption:
            st.caption(plain(table.caption))
        if table.chart:
            _figure(table, own, colours)
        with st.expander("The figures as a table") if table.chart else st.container():
            frame = side_by_side(table, own)
            display.table(frame, key=f"paper-{table.name}")
            st.html(phone_style(frame, f".st-key-paper-{table.name}"))
            if any(cell.unproven for cell in own):
                st.caption(plain(AT_LIMIT_NOTE))
            display.csv_download(frame, f"{paper.name}-table-{table.name}")


@st.fragment
def _figure(table: Table, cells: list[Cell], colours: dict[str, str]) -> None:
    settings = panels(cells)
    if not settings:
        st.info("Not run yet.")
        return
    titles = list(settings)
    setting = st.radio(
        "Setting",
        titles,
        len(titles) - 1,
        horizontal=True,
        key=f"setting-{table.name}",
        label_visibility="collapsed",
    )
    for column, (metric, panel) in zip(
        st.columns(len(settings[setting])), settings[setting].items(), strict=True
    ):
        with column:
            display.chart(panel_chart(panel, colours), f"{table.name} {metric}")


def _studies(studies: list[ListedStudy]) -> None:
    if studies:
        with st.expander("The studies behind these figures"):
            for study in studies:
                label = f"{study.name} ({study.counts.done} of {study.counts.total} runs done)"
                navigation.link("study", plain(label), id=study.id)


def _bullets(sentences: Sequence[str]) -> None:
    st.markdown("\n".join(f"- {plain(sentence)}" for sentence in sentences))
