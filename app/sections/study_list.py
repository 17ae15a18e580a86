"""Home's list of studies: searching, sorting, ticking, and each study's result."""

from functools import partial
from typing import Any

import streamlit as st

from app import navigation
from app.sections import describing
from app.tables.runs import state
from app.text import moment, plain
from core.errors import InputError, counted
from core.evaluation.formats import named
from core.evaluation.headline import headline
from core.evaluation.table import spell_setting
from core.problems.registry import TEMPLATES
from db.home import Home
from db.results import read_report
from db.studies import Counts, ListedStudy, Order, archive_studies, count_studies, get_study, list_studies

PER_PAGE = 8
REFRESH_SECONDS = 5
_ORDERS: dict[str, Order] = {"Newest first": "newest", "Oldest first": "oldest", "By name": "name"}
_TICKED, _EDITED = "ticked studies", "edited study"
_NOTE_LENGTH = 160


def show(home: Home) -> None:
    linked: dict[str, Any] = {"bind": "query-params"}
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            "Search",
            key="search",
            placeholder="Search names and notes",
            icon=":material/search:",
            label_visibility="collapsed",
            **linked,
        )
        order = st.selectbox(
            "Order", list(_ORDERS), key="order", label_visibility="collapsed", width=160, **linked
        )
        archived = st.toggle("Archived", key="archived", **linked)
    filters = {"search": search, "archived": archived}
    if not (total := count_studies(home, **filters)):
        st.caption(f"No {'archived ' * archived}study {'matches this search' if search else 'is here'}.")
        return
    rows, pages = st.container(border=True, gap="xsmall", key="studies"), -(-total // PER_PAGE)
    with st.container(horizontal=True, vertical_alignment="center"):
        _ticked_actions(home, archived)
        page = st.pagination(pages, key="page", **linked) if pages > 1 else 1
    listed = partial(
        list_studies, home, limit=PER_PAGE, offset=(page - 1) * PER_PAGE, order=_ORDERS[order], **filters
    )
    ticked, first = set(_ticked()), [listed()]

    @st.fragment(run_every=REFRESH_SECONDS if any(study.counts.active for study in first[0]) else None)
    def refreshed() -> None:
        if _ticked() != ticked:  # the buttons lie outside this fragment
            st.rerun()
        for study in first.pop() if first else listed():
            _study(home, study)

    with rows:
        refreshed()
    if edited := st.session_state.pop(_EDITED, None):
        describing.dialog(home, edited)


def badge(counts: Counts) -> str:
    colour = "blue" if counts.active else "red" if counts.failed else "gray" if counts.cancelled else "green"
    return f":{colour}-badge[{state(counts)}]"


def _ticked() -> set[int]:
    """The ids of the ticked studies, which stay ticked on other pages of the list and through a search."""
    return st.session_state.setdefault(_TICKED, set())


def _ticked_actions(home: Home, archived: bool) -> None:
    ticked = sorted(_ticked())
    label = f"Compare {counted(len(ticked), 'study', 'studies')}" if ticked else "Compare"
    hint = None if ticked else "Tick some studies first."
    if st.button(label, key="compare", disabled=not ticked, help=hint, icon=":material/grid_view:"):
        _ticked().clear()
        navigation.go("compare", studies=",".join(map(str, ticked)))
    if ticked and st.button("Restore" if archived else "Archive", icon=":material/archive:"):
        archive_studies(home, ticked, not archived)
        _ticked().clear()
        st.rerun()
    st.space("stretch")


def _study(home: Home, study: ListedStudy) -> None:
    about, result = st.columns([6, 5], vertical_alignment="center", gap="xsmall")
    with about, st.container(horizontal=True, vertical_alignment="center", wrap=False):
        key = f"tick-{study.id}"
        st.session_state[key] = study.id in _ticked()
        toggle = partial(_ticked().symmetric_difference_update, {study.id})
        st.checkbox(plain(f"Tick {study.name}"), key=key, on_change=toggle, label_visibility="collapsed")
        with st.container(gap=None):
            navigation.link("study", f":primary[**{plain(study.name)}**]", id=study.id)
            kind = TEMPLATES[study.template].title if study.template in TEMPLATES else study.template
            made = moment(study.created, st.context.timezone_offset)
            note = study.note[:_NOTE_LENGTH] + "…" * (len(study.note) > _NOTE_LENGTH)
            st.caption(plain(" · ".join(filter(None, (kind, made, study.owner, note)))))
    with result, st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.markdown(_result(home, study), width="stretch")
        if st.button(
            "Edit", key=f"describe-{study.id}", icon=":material/edit:", type="tertiary", help="Name and note"
        ):
            st.session_state[_EDITED] = study.id
            st.rerun()  # a dialog that this fragment opened would close at its next refresh


def _result(home: Home, study: ListedStudy) -> str:
    """Return, as Markdown, the headline of a study that has ended, and its state unless all its runs are done."""
    counts, said = study.counts, ""
    if counts.done and not counts.active:
        try:
            wording = get_study(home, study.id).study.brief.model_dump_json()
            said = _headline(home, str(home.folder), study.id, counts, wording)
        except InputError:  # such as a plug-in that is no longer installed
            said = "Open it to see why it cannot be read."
    return said if counts.done == counts.total else f"{badge(counts)} {said}"


@st.cache_resource(max_entries=1_000, show_spinner=False)
def _headline(_home: Home, folder: str, study_id: int, counts: Counts, wording: str) -> str:
    report = read_report(_home, study_id)
    verdict, names = report.verdicts[0], report.names()
    found = headline(verdict, names, report.scale)
    setting = f"At {spell_setting(verdict.setting)}" if verdict.setting else ""
    method = f"Use {named(names[verdict.decide_with.label])}" if verdict.decide_with else ""
    below = plain(" · ".join(filter(None, (method, setting))))
    return (f"**{plain(found.result)}**" if found.is_proven else plain(found.result)) + (
        f"  \n:small[{below}]" if below else ""
    )
