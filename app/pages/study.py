"""One study: its progress, its verdict, and the evidence behind it."""

import streamlit as st

from app import navigation
from app.display import refusals, warnings
from app.forms.wording import Controls
from app.sections import (
    accuracy,
    actions,
    glossary,
    hindsight,
    inputs,
    losses,
    more_methods,
    notes,
    progress,
    results,
    setup,
    training,
    verdict,
)
from app.sections.address import kept_in_address
from app.session import store
from app.snapshot import Snapshot, recent_snapshot
from app.tables.setup import overview
from app.text import plain

_VIEWS = {
    "Results": results.show,
    "Accuracy": accuracy.show,
    "Inputs": inputs.show,
    "Where money is lost": losses.show,
    "One decision": hindsight.show,
    "Training": training.show,
    "Set-up": setup.show,
    "Add methods": more_methods.show,
}


def show() -> None:
    if (study_id := navigation.requested("id")) is None:
        st.info("This address names no study.")
    else:
        navigation.turn_to(study_id)
        with refusals():
            _study(recent_snapshot(store(), study_id).as_now_worded())
            return
    navigation.link("home", "See all studies", ":material/arrow_back:")


def _study(study: Snapshot) -> None:
    stored = study.stored
    st.set_page_config(page_title=f"{stored.study.name} · dflboard")
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.title(plain(stored.study.name), anchor=False)
            st.caption(plain(overview(stored)))
            if stored.note:
                st.caption(f":material/notes: {plain(stored.note)}")
        with st.container(horizontal=True, width="content"):
            actions.show(study)

    # Each part has a container of its own, so that the parts below keep their state as those above come and go.
    with st.container():
        more_methods.confirm()
        progress.show(study)
        warnings(map(Controls(type(stored.study.problem)).message, stored.warnings))
    with st.container():
        setting = _choose_setting(study)
        verdict.show(study, setting)
        notes.show(study, setting)

    tabs = st.tabs(list(_VIEWS), key="view", bind="query-params")
    for tab, view in zip(tabs, _VIEWS.values(), strict=True):
        if tab.open:
            with tab, refusals():
                view(study, setting)
    glossary.show()


def _choose_setting(study: Snapshot) -> str:
    if len(study.settings) == 1:
        return study.settings[0]
    return st.segmented_control(
        "Verdict and charts for",
        study.settings,
        format_func=study.setting_titles.__getitem__,
        required=True,
        **kept_in_address("at", study.settings, study.settings[0]),
    )
