"""Retraining a plan's method on newer data, and going back to a run that it has used."""

import streamlit as st

from app import navigation
from app.awaiting import conclude_when_trained, is_awaited
from app.display import refusals, warnings
from app.forms import fields
from app.forms.draft import Form
from app.forms.new_rows import ask_file, asking
from app.forms.wording import Controls
from app.session import store
from app.text import moment, plain
from db.models import UNFINISHED
from db.plans.names import Adoption, Plan, adopt, get_plan
from db.plans.retraining import drop_retraining, failure, refit_plan, retrain
from db.runs import Run
from db.studies import StoredStudy, get_study

_ABOUT_THE_FILE = ("not_drawn", "guessed_encoding", "blank_future")


def show(form: Form, plan: Plan, stored: StoredStudy) -> None:
    with st.container(key="runs", gap="xsmall"):
        for adoption in reversed(plan.runs):
            _run(plan, adoption)
    newest = get_study(store(), plan.next_run.study_id) if plan.next_run else stored
    warnings(Controls().message(warning) for warning in newest.warnings if warning.code in _ABOUT_THE_FILE)
    if plan.next_run:
        _next_run(plan, plan.next_run)
    if not (plan.next_run and plan.next_run.status in UNFINISHED):
        with refusals():
            _ask_newer_data(form, plan, stored)


def _next_run(plan: Plan, run: Run) -> None:
    awaited, stays = is_awaited(store(), run.id), f"The plan stays on run {plan.run.id}."
    waits = bool(plan.notices) and not awaited
    if run.status in ("failed", "cancelled"):
        st.error(plain(f"{failure(store(), run)} {stays}"))
    elif plan.objection:
        st.warning(plain(f"Run {run.id} does not take over. {plan.objection} {stays}"))
    elif waits:
        st.info(
            f"A retraining waits, as run {run.id}. If you resume it, it takes over unless it decides worse."
        )
    if plan.notices or run.status in UNFINISHED:
        _watch(plan, awaited)
    with st.container(horizontal=True):
        if plan.objection and run.status == "done" and st.button(f"Use run {run.id} all the same"):
            adopt(store(), run.id, plan.name)
            st.rerun()
        if waits and st.button("Resume it", type="primary"):
            conclude_when_trained(store(), plan.name, run.id)
            st.rerun()
        if st.button("Drop it", help="The plan stays on its run."):
            drop_retraining(store(), plan.name)
            st.rerun()


def _run(plan: Plan, adoption: Adoption) -> None:
    run = adoption.run
    study, since, action = st.columns([6, 4, 2], vertical_alignment="center")
    with study:
        navigation.link("study", f"**Run {run.id}** · {plain(adoption.study_name)}", id=run.study_id)
    rows = "All rows" if run.refit_of else "Training rows"
    since.caption(plain(f"{rows} · first used {moment(adoption.adopted, st.context.timezone_offset)}"))
    if run.id == plan.run.id:
        action.badge("In use", color="green", icon=":material/check:")
    elif action.button(f"Use run {run.id}", icon=":material/undo:", help="The record stays as it is."):
        adopt(store(), run.id, plan.name)
        st.rerun()


def _ask_newer_data(form: Form, plan: Plan, stored: StoredStudy) -> None:
    meaning = "All the rows to learn from, old and new, with their outcomes. Unused columns are not stored."
    rows, targets, items = ask_file(form, "Newer data", meaning), None, None
    if rows and stored.study.data.targets:
        targets = fields.upload(form, "targets", {"label": "Its outcomes, if they are in another file"}, None)
    if rows and stored.study.data.items:
        meaning = "It takes the place of the study's, so list the old items as well as any new ones."
        items = fields.upload(
            form, "items", {"label": "A newer items file (optional)", "help": meaning}, None
        )
    icon = ":material/model_training:"
    if rows and st.button("Retrain on this file", type="primary", icon=icon):
        with asking(form, stored), st.spinner("Checking the data"):
            run_id = retrain(
                store(),
                plan.name,
                form.draft.files,
                rows.name,
                targets=targets,
                items=items,
                dialect=rows.dialect,
            )
        conclude_when_trained(store(), plan.name, run_id)
        for slot in list(form.draft.names):
            form.draft.put(slot, None)
        st.rerun()
    meaning = "The study kept some rows back for testing. This lets the same method learn from all of them."
    if not (rows or plan.run.refit_of) and st.button(
        "Retrain on all the study's rows", icon=icon, help=meaning
    ):
        conclude_when_trained(store(), plan.name, refit_plan(store(), plan.name))
        st.rerun()


@st.fragment(run_every=1)
def _watch(shown: Plan, awaited: bool) -> None:
    """Show the progress of a plan's retraining every second, and redraw the page once it differs from `shown`.

    `awaited` says that a thread of this server is waiting to conclude the retraining.
    """
    plan = get_plan(store(), shown.name)
    run, before = plan.next_run, shown.next_run
    if not (run and before) or (run.id, run.ended, plan.objection) != (
        before.id,
        before.ended,
        shown.objection,
    ):
        st.rerun()
    if awaited or run.status in UNFINISHED:
        doing = "Comparing it with the run in use." if run.status == "done" else run.stage
        st.progress(run.progress, plain(f"Retraining as run {run.id}. {doing}"), width=480)
