"""A plan's next decisions. They are a draft until they are recorded, and only recorded ones can be downloaded."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from app.display import download
from app.forms.draft import Form
from app.forms.new_rows import ask_rows, asking
from app.sections import decided
from app.sections.job import Job, ask_job
from app.session import store
from app.tables.decided import listing
from app.tables.plans import stamps, usual_holdout
from core.plans.record import Line
from core.runs.decide import Decided
from core.tables.writing import to_excel
from db.plans.deciding import LARGEST_HOLDOUT, decide_and_record
from db.plans.names import Plan
from db.plans.records import read_lines
from db.plans.scoring import alarms
from db.studies import StoredStudy


@dataclass(frozen=True)
class Recorded:
    """What was last recorded from this upload."""

    key: object
    decided: Decided
    stamps: frozenset[object]  # of the plan's whole record, just afterwards


def show(form: Form, plan: Plan, stored: StoredStudy) -> None:
    lines, rows = read_lines(store(), plan), ask_rows(form, stored, offer_own=False)
    if (job := ask_job(form, stored, plan.run, None, rows)) is None:
        return
    own, last = _ask_own(form, stored, lines), form.draft.cache.get(Recorded)
    key, decide = (job.key, repr(own)), partial(_decide, job, plan, own)
    # If another tab or the command has decided an instance again, the record may no longer hold this list.
    if is_recorded := last is not None and last.key == key and last.stamps <= stamps(lines):
        made = form.draft.cache[Recorded].decided
    else:
        made = form.draft.once((key, stamps(lines), sum(line.known for line in lines)), decide)

    def offer_files(listed: pd.Index) -> None:
        if is_recorded:
            st.badge("Recorded", color="green", icon=":material/check:")
            decided.downloads(made, stored.study, listed)
            _offer_held_out(made, stored)
        elif _offer_recording(made, replaces=last is not None):
            form.draft.cache[Recorded] = Recorded(key, decide(record=True), stamps(read_lines(store(), plan)))
            st.rerun()

    below = list(alarms(store(), plan, stored, lines))  # the track record shows these
    shown = replace(made, warnings=[warning for warning in made.warnings if warning not in below])
    free = None if own.get("holdout") else job.without_quotas()
    decided.show(shown, free, stored.study, stored.study.method(plan.run.label), offer_files)


def _ask_own(form: Form, stored: StoredStudy, lines: list[Line]) -> dict[str, Any]:
    """What only a plan asks. A list's name holds for one upload, so that next week's does not replace it."""
    own: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if stored.summary.trial and stored.study.problem.separable:
            meaning = (
                "This share of the chosen, drawn by lot, gets nothing. Comparing them with the others is the only "
                "way to tell the effect, so follow both groups up alike."
            )
            kept = form.kept("holdout", round(100 * usual_holdout(lines)))
            share = st.number_input(
                "Hold out, in %", 0, round(100 * LARGEST_HOLDOUT), help=meaning, width=160, **kept
            )
            own["holdout"] = share / 100 or None
        if not (stored.study.data.instance or stored.summary.period):
            upload = form.draft.file_ids.get(form.slot("new"), "")
            meaning = "Its name in the record. A list that is recorded under the same name again replaces it."
            kept = form.kept(f"label {upload}", "")
            label = st.text_input(
                "Name of this list", placeholder="Today's date", help=meaning, width=260, **kept
            )
            own["label"] = label.strip() or None
    return own


def _decide(job: Job, plan: Plan, own: dict[str, Any], record: bool = False) -> Decided:
    with asking(job.form, job.stored), st.spinner("Deciding…"):
        files, name = job.rows.files, job.rows.name
        return decide_and_record(store(), plan.name, files, name, draft=not record, **own, **job.arguments)


def _offer_held_out(made: Decided, stored: StoredStudy) -> None:
    """They are not on the callers' list, and without their outcomes the effect cannot be told."""
    if "holdout" in made.table:
        rows = made.table.index[made.table["holdout"] == 1]
        download("Those held out", "held-out.xlsx", lambda: to_excel(listing(made, stored.study, rows)))
        st.caption(
            "Give those held out no offer, but upload their outcomes with the others'.", width="content"
        )


def _offer_recording(made: Decided, replaces: bool) -> bool:
    if any(warning.code == "not_recorded" for warning in made.warnings):
        st.caption("These decisions cannot be recorded, so they cannot be downloaded here.")
        return False
    clicked = st.button("Record these decisions", type="primary", icon=":material/task_alt:")
    st.caption(
        "This is not what you recorded from this file. Record it to replace that, and download it again."
        if replaces
        else "This is a draft. Record it, and then download it.",
        width="content",
    )
    return clicked
