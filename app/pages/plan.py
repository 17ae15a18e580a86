"""One plan: the list in force, the next decisions, the track record, and the runs behind it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from app import navigation
from app.display import refusals
from app.forms.draft import Draft, Form
from app.sections import plan_job, recorded_lists, retraining, track_record
from app.session import store
from app.snapshot import snapshot
from app.text import plain
from core.errors import counted
from core.evaluation.headline import expected_gain
from core.plans.reviewing import track_record as track_record_of
from db.plans.names import Plan, get_plan, remove_plan
from db.plans.store import open_plan
from db.studies import StoredStudy, get_study

_TABS = ("In force", "Decide", "Track record", "Retrain")


def show() -> None:
    if not (name := st.query_params.get("name")):
        st.info("This address names no plan. Open a study and choose “Put into use”.")
    else:
        with refusals():
            _plan(get_plan(store(), name))
            return
    navigation.link("home", "See all plans and studies", ":material/arrow_back:")


def _plan(plan: Plan) -> None:
    stored = get_study(store(), plan.run.study_id)
    report = snapshot(store(), stored.id).as_now_worded().report
    st.set_page_config(page_title=f"{plan.name} · dflboard")
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.title(plain(plan.name), anchor=False)
            method = report.names()[plan.run.label]
            waits = " A retraining has not taken over yet: see “Retrain”." if plan.next_run else ""
            st.caption(plain(f"This plan decides with run {plan.run.id}: {method}.{waits}"))
        navigation.link("study", "Its study", ":material/science:", id=stored.id)
        _offer_removal(plan)
    verdict = next(one for one in report.verdicts if one.setting == plan.run.setting)
    _tabs(plan, stored, expected_gain(verdict, plan.run.label, report.scale))


def _tabs(plan: Plan, stored: StoredStudy, expected: str) -> None:
    """Draw the plan's four tabs. Hidden ones are drawn too, or they would forget the choices for their uploads."""

    def form(tab: str) -> Form:
        return Form(st.session_state.setdefault(f"plan {plan.id}: {tab}", Draft()))

    record = track_record_of(open_plan(store(), plan.name))
    # The tab "Retrain" tells of a retraining that waits.
    record = replace(record, warnings=[one for one in record.warnings if one not in plan.notices])
    in_force, deciding, results, runs = st.tabs(_TABS, key="view", bind="query-params")
    with in_force, refusals():
        gain = partial(track_record.show_gain, record, stored, expected)
        recorded_lists.show(form("lists"), plan, gain, lambda: st.session_state.update(view="Decide"))
    with deciding, refusals():
        plan_job.show(form("job"), plan, stored)
    with results, refusals():
        track_record.show(form("outcomes"), record, stored)
    with runs, refusals():
        retraining.show(form("retraining"), plan, stored)


def _offer_removal(plan: Plan) -> None:
    with st.popover("Remove the plan", icon=":material/delete:"):
        st.markdown(f"Remove “{plain(plan.name)}” and its record of {counted(plan.instances, 'decision')}?")
        st.caption("Its studies stay. There is no undo.")
        if st.button("Remove for good", type="primary"):
            remove_plan(store(), plan.name)
            navigation.go("home")
