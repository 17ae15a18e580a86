"""Many problems against many methods: a suite, some stored studies, or the standard suite's shipped results."""

import streamlit as st

from app import navigation
from app.access.visitor import owner
from app.display import refusals, warnings
from app.forms.suite import ask_suite, needing_no_options
from app.sections import board, suite_progress
from app.session import store
from app.tables.runs import state
from app.text import counted, plain
from core.board.board import Board
from core.methods.registry import METHODS
from core.suites import standard
from core.suites.schema import Suite
from core.tables import Files
from db.runs import retry
from db.studies import Counts, study_names
from db.suites import (
    StoredSuite,
    delete_suite,
    get_suite,
    read_measurements,
    stored_members,
    submit_suite,
    suite_names,
    total_counts,
)

_MOST_LISTED = 200


def show() -> None:
    with refusals():
        if "new" in st.query_params:
            _new_suite()
        elif suite_id := navigation.requested("suite"):
            _suite(get_suite(store(), suite_id))
        elif study_ids := navigation.requested_list("studies"):
            _heading(counted(len(study_ids), "study", "studies") + " compared")
            _stored(study_ids)
        else:
            _standard()


def _heading(title: str, suite: StoredSuite | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(plain(title), anchor=False)
        with st.container(horizontal=True, width="content"):
            with st.popover("Suites", icon=":material/grid_view:"):
                navigation.link("compare", "Standard suite, as shipped")
                for suite_id, name in suite_names(store(), _MOST_LISTED).items():
                    navigation.link("compare", plain(f"{name} (suite {suite_id})"), suite=suite_id)
            if suite:
                _delete(suite)
            if st.button("New suite", type="primary", icon=":material/add:"):
                navigation.go("compare", new=1)


def _delete(suite: StoredSuite) -> None:
    with st.popover("Delete", icon=":material/delete:"):
        st.caption("Its studies go too, unless another suite has them. There is no undo.")
        if st.button("Delete for good", type="primary"):
            with refusals():
                delete_suite(store(), suite.id)
                navigation.go("compare")


def _standard() -> None:
    _heading("Which method wins where?")
    shipped = _shipped_board()
    st.caption(
        "The standard suite tries the methods at their defaults on the bundled problems. Restaurant, battery and "
        "call-list are real data, and the others simulated. These results ship with dflboard. To compare your own "
        "studies, tick them on Home.",
        width=860,
    )
    with st.container(horizontal=True):
        if st.button(
            "Run it here",
            icon=":material/play_arrow:",
            help="It takes about a quarter of an hour on one core.",
        ):
            _launch(standard.standard_suite(), standard.COLLECTION)
        with st.popover("Add a method", icon=":material/extension:"):
            st.caption("It is run here, and joins the shipped results. A plug-in's methods are listed too.")
            for name in reversed(needing_no_options()):  # plug-ins come last in the registry
                if name not in shipped.labels and st.button(
                    plain(f"{name}: {METHODS[name].title}"), type="tertiary"
                ):
                    _launch(standard.standard_suite((METHODS[name](),)), standard.COLLECTION)
    board.show(shipped)


def _suite(suite: StoredSuite) -> None:
    _heading(suite.name, suite)
    if not suite.studies:
        st.info("All the studies of this suite have been deleted.")
        return
    extends_standard = suite.collection == standard.COLLECTION
    if extends_standard:
        st.caption("A method that was not run here has its shipped results, and another machine's times.")
    _stored(suite.studies, extends_standard)


def _stored(study_ids: list[int], extends_standard: bool = False) -> None:
    home = store()
    counts, names = total_counts(home, study_ids), study_names(home, study_ids)
    with st.container():
        if counts.active:
            with st.container(border=True):
                suite_progress.show(home, study_ids)
        elif stopped := counts.failed + counts.cancelled:
            warnings([f"{state(counts)}. A cell's study says why."])
            if st.button(f"Retry {counted(stopped, 'run')}", icon=":material/replay:"):
                for study_id in study_ids:
                    retry(home, study_id)
                st.rerun()
    board.show(_board(str(home.folder), tuple(names.items()), counts, extends_standard))
    with st.expander("The studies behind these figures"):
        for study_id, name in list(names.items())[:_MOST_LISTED]:
            navigation.link("study", plain(name), id=study_id)
        if len(names) > _MOST_LISTED:
            st.caption("Search on Home for the others.")


def _new_suite() -> None:
    st.title("New suite", anchor=False)
    st.caption(
        "A suite tries the same methods on many problems. Each problem, setting and draw becomes a study."
    )
    suite = ask_suite(store())
    studies = stored_members(store(), suite, Files())
    runs = sum(member.runs for member in studies)
    with st.container(horizontal=True, vertical_alignment="center"):
        launched = st.button("Launch", type="primary", icon=":material/play_arrow:")
        st.caption(f"{counted(len(studies), 'study', 'studies')}, with {counted(runs, 'run')} in all.")
    if launched:
        _launch(suite)


def _launch(suite: Suite, collection: str | None = None) -> None:
    bar = st.empty()
    with refusals():
        queued = submit_suite(
            store(),
            suite,
            Files(),
            owner=owner(),
            collection=collection,
            progress=lambda share: bar.progress(share, "Generating and checking the data"),
        )
        navigation.go("compare", suite=queued.id)
    bar.empty()


@st.cache_resource(show_spinner=False)
def _shipped_board() -> Board:
    return Board.of(standard.shipped())


@st.cache_resource(max_entries=16, show_spinner="Reading the results")
def _board(folder: str, names: tuple[tuple[int, str], ...], counts: Counts, extends_standard: bool) -> Board:
    """Return the board of some studies. It is made anew when their names or their counts of runs change."""
    measured = read_measurements(store(), [study_id for study_id, _ in names])
    return Board.of(standard.beside_shipped(measured) if extends_standard else measured)
