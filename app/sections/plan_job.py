"""A plan's next decisions. They are a draft until they are recorded, and only recorded ones can be downloaded."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from app.display import download
from app.forms.draft import Form
from app.forms.new_rows import ask_rows, asking
from app.sections import worklist
from app.sections.job import Job, ask_job
from app.session import store
from app.tables.plans import USUAL_HOLDOUT, stamps, usual_lots
from app.tables.worklist import listing
from core.decisions.table import DecisionTable
from core.evaluation.log_summary import PILOT_SHARE
from core.plans.answer import PlanDecisions
from core.plans.answering import decide_and_record
from core.plans.lists import current_lists
from core.plans.lots import LARGEST_HOLDOUT
from core.plans.pilot import SMALLEST_PILOT, can_pilot
from core.plans.record import Line
from core.plans.reviewing import alarms
from core.plans.store import tracking_of
from core.tables.writing import to_excel
from db.plans.names import Plan
from db.plans.store import open_plan
from db.studies import StoredStudy

_HOLDOUT = (
    "This share of the chosen, drawn by lot, gets nothing. Comparing them with the others is the only way to tell the "
    "effect, so follow both groups up alike."
)
_PILOT = (
    "Gives a share of the list's places by lot to people who are not on it. The plan keeps everyone's chance, so its "
    "record becomes a trial to retrain on."
)


def show(form: Form, plan: Plan, stored: StoredStudy) -> None:
    versions, rows = open_plan(store(), plan.name).versions(), ask_rows(form, stored, offer_own=False)
    from_record = partial(_draft, plan=plan, versions=versions) if current_lists(versions) else None
    if job := ask_job(form, stored, plan.run, None, rows, from_record):
        _decisions(job, plan, versions)


def _decisions(job: Job, plan: Plan, versions: list[Line]) -> None:
    form, stored, lines = job.form, job.stored, current_lists(versions)
    for_plan = job.changed(**_ask_own(form, stored, lines))

    def draft() -> PlanDecisions:
        return _draft(for_plan, plan, versions)

    if any(line.run != plan.run.id for line in draft().lines):
        anew = st.checkbox(
            f"Decide again with run {plan.run.id}", **form.kept(f"anew {_upload(form)}", False)
        )
        for_plan = for_plan.changed(anew=anew)
    made = draft()

    def offer_files(listed: pd.Index) -> None:
        if made.is_recorded:
            st.badge("Recorded", color="green", icon=":material/check:")
            worklist.downloads(made, stored.study, listed)
            _offer_held_out(made, stored)
        elif _offer_recording(form, made):
            _decide(for_plan.changed(replace=bool(made.superseded)), plan)
            st.rerun()

    below = list(alarms(open_plan(store(), plan.name), lines))  # the track record shows these
    shown = replace(made, warnings=[warning for warning in made.warnings if warning not in below])
    is_comparable = not any(line.holdout for line in made.lines) and all(
        line.run == plan.run.id for line in made.lines
    )
    free = job.without_quotas() if is_comparable else None
    worklist.show(shown, free, stored.study, stored.study.method(plan.run.label), offer_files)


def _ask_own(form: Form, stored: StoredStudy, lines: list[Line]) -> dict[str, Any]:
    """Ask for the options that only a plan has, and return those that apply: `holdout` or `pilot`, and `label`.

    The label names the list. It is forgotten with the next upload, so that next week's list is a new one.
    """
    own: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if tracking_of(stored.study).allows_holdout(stored.study.problem):
            own |= _ask_lots(form, stored, lines)
        if not stored.study.data.instance:
            meaning = "Its name in the record. You are asked before another list replaces it."
            kept = form.kept(f"label {_upload(form)}", "")
            label = st.text_input(
                "Name of this list", placeholder="Today's date", help=meaning, width=260, **kept
            )
            own["label"] = label.strip() or None
    return own


def _ask_lots(form: Form, stored: StoredStudy, lines: list[Line]) -> dict[str, float | None]:
    """Ask for the share of the list to hold out or, in a pilot, to give to others by lot."""
    # Taken once, or the fields would follow what somebody else records.
    is_pilot, share = st.session_state.setdefault(form.key("usual lots"), usual_lots(lines, stored.summary))
    most = round(100 * LARGEST_HOLDOUT)
    if can_pilot(stored.study.problem, stored.summary) and st.toggle(
        "Run a pilot", help=_PILOT, **form.kept("pilot", is_pilot)
    ):
        kept = form.kept("by lot", round(100 * (share if is_pilot else PILOT_SHARE)))
        return {
            "pilot": st.number_input("By lot, in %", round(100 * SMALLEST_PILOT), most, width=160, **kept)
            / 100
        }
    kept = form.kept("holdout", round(100 * (USUAL_HOLDOUT if is_pilot else share)))
    return {
        "holdout": st.number_input("Hold out, in %", 0, most, help=_HOLDOUT, width=160, **kept) / 100 or None
    }


def _upload(form: Form) -> str:
    return form.draft.file_ids.get(form.slot("new"), "")


def _draft(job: Job, plan: Plan, versions: list[Line]) -> PlanDecisions:
    return job.form.draft.once((job.key, stamps(versions)), partial(_decide, job, plan, draft=True))


def _decide(job: Job, plan: Plan, draft: bool = False) -> PlanDecisions:
    with asking(job.form, job.stored), st.spinner("Deciding…"):
        return decide_and_record(open_plan(store(), plan.name), job.request, draft=draft)


def _offer_held_out(made: DecisionTable, stored: StoredStudy) -> None:
    """Show a download of the people who are held out. Nobody calls them, but their outcomes are needed too."""
    if "holdout" in made.table:
        rows = made.table.index[made.table["holdout"] == 1]
        download(
            "Those held out",
            "held-out.xlsx",
            lambda: to_excel(listing(made, stored.study, rows, for_excel=True)),
        )
        st.caption(
            "Give those held out no offer, but upload their outcomes with the others'.", width="content"
        )


def _offer_recording(form: Form, made: PlanDecisions) -> bool:
    """Show the button that records draft decisions in the plan, and return whether it was clicked.

    A click is ignored if the lists that it would supersede have changed since the button was drawn.
    """
    if made.superseded:
        label, icon = "Replace the recorded list", ":material/swap_horiz:"
        note = "This is a draft. The recorded list stays in force unless you replace it."
    else:
        label, icon = "Record these decisions", ":material/task_alt:"
        note = "This is a draft. Record it, and then download it."
    key = form.key(f"record {hash(stamps(made.superseded))}")
    clicked = st.button(label, key=key, type="secondary" if made.superseded else "primary", icon=icon)
    st.caption(note, width="content")
    return clicked
