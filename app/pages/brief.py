"""One screen for a stakeholder, in their own units, and the same as a file to send."""

import math
from contextlib import suppress
from typing import Any

import streamlit as st
from pydantic import ValidationError

from app import navigation
from app.brief.document import brief_file, brief_html
from app.brief.evidence import gather
from app.display import download, warnings
from app.session import store
from app.snapshot import snapshot
from app.text import plain
from core.evaluation.scale import default_wording
from core.study.schema import Wording
from db.runs import best_trained
from db.studies import StoredStudy, get_study, save_wording

_FEWEST_PER_PERIOD = 0.001


def show() -> None:
    if (study_id := navigation.requested("study")) is None:
        st.info("This address names no study.")
        navigation.link("home", "See all studies", ":material/arrow_back:")
        return
    study = snapshot(store(), study_id)
    setting = study.settings[min(navigation.requested("setting") or 0, len(study.settings) - 1)]
    verdict, stored = study.verdict(setting), get_study(study.home, study_id)
    with st.spinner("Replaying the decisions…"):
        evidence = study.once(("brief", setting), lambda: gather(study, setting))
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        navigation.link(
            "study", "Back to the study", ":material/arrow_back:", id=study_id, at=setting or None
        )
    if evidence is None:
        st.info(f"There is nothing to brief on yet. {plain(verdict.sentence)}")
        return
    with toolbar:
        st.space("stretch")
        wording, messages = _ask_wording(stored)
        html = brief_html(stored, verdict.setting, evidence, wording)
        download("Download the brief", f"brief-{study_id}.html", lambda: brief_file(stored.study.name, html))
        if st.button("Make decisions", type="primary", icon=":material/checklist:"):
            navigation.go(
                "decide", run=best_trained(store(), evidence.choice.run), scenarios=evidence.choice.scenarios
            )
    warnings(messages)
    st.html(html)


def _ask_wording(stored: StoredStudy) -> tuple[Wording, list[str]]:
    """Ask for the Brief's units and period, and return them with a list of warnings. A change is saved at once.

    A renamed period takes effect only once its number of decisions is changed or confirmed.
    """
    state, key = st.session_state, f"brief {stored.id}"
    if f"{key} units" not in state:  # the page has just been opened
        state[f"{key} opened"] = state[f"{key} saved"] = _opening_wording(stored)
    saved, messages = state[f"{key} saved"], []
    with st.popover("Units and period", icon=":material/edit:"):
        wording = _wording_fields(state[f"{key} opened"], key)
        if size := stored.study.data.cohort_size:
            people = round(size * wording.per_period)
            st.caption(f"One decision is a list of {size:,}, so this counts {people:,} in all.")
        confirmation = plain(f"Yes, {wording.per_period:,.12g} per {wording.period} is right")
        if _is_only_renamed(saved, wording) and not st.checkbox(confirmation):
            messages.append(
                f"These figures are still those of one {saved.period}. Under “Units and period”, enter or "
                f"confirm how many decisions are made per {wording.period}."
            )
            wording = wording.model_copy(update={"period": saved.period})
        st.caption("These are saved with the study.")
    if wording != saved:
        save_wording(store(), stored.id, wording)
        state[f"{key} saved"] = wording
        for name in Wording.model_fields:
            st.query_params.pop(name, None)
    return wording, messages


def _is_only_renamed(before: Wording, now: Wording) -> bool:
    """Whether the period has a new name and the old number of decisions, as when a week is called a year."""
    renamed = now.period.strip().casefold() != before.period.casefold()
    return renamed and math.isclose(now.per_period, before.per_period)


def _opening_wording(stored: StoredStudy) -> Wording:
    """Return the units and period that the Brief opens with: the study's, or the URL's, as in `&units=euros`."""
    wording = default_wording(stored.study, stored.summary)
    linked = {name: value for name in Wording.model_fields if (value := st.query_params.get(name))}
    with suppress(ValidationError):
        wording = Wording.model_validate_strings(linked).model_copy(
            update={name: value for name, value in wording if name not in linked}
        )
    return wording.model_copy(update={"per_period": max(float(wording.per_period), _FEWEST_PER_PERIOD)})


def _wording_fields(opened: Wording, key: str) -> Wording:
    def labelled(name: str) -> dict[str, Any]:
        field = Wording.model_fields[name]
        return {"label": field.title, "help": field.description, "key": f"{key} {name}"}

    units = st.text_input(**labelled("units"), value=opened.units, max_chars=80)
    period = st.text_input(**labelled("period"), value=opened.period, max_chars=80)
    per_period = st.number_input(
        **labelled("per_period"), value=opened.per_period, min_value=_FEWEST_PER_PERIOD, step=1.0, format="%g"
    )
    return Wording(units=units.strip(), period=period.strip() or opened.period, per_period=per_period)
