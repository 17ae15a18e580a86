"""The Decide page: upload new rows, and get a chosen run's decisions for them."""

import streamlit as st

from app import navigation
from app.forms.draft import Draft, Form
from app.forms.new_rows import ask_rows
from app.replaying import representatives
from app.sections import adopting, trade_off, worklist
from app.sections.all_rows import run_to_decide_with
from app.sections.job import ask_job
from app.session import store
from app.snapshot import Snapshot, snapshot
from app.text import plain, setting_name
from core.evaluation.formats import result_name
from db.runs import Run, best_trained, get_run


def show() -> None:
    if (run_id := navigation.requested("run")) is None:
        st.info("This address names no run. Open a study and choose “Make decisions”.")
        navigation.link("home", "See all studies", ":material/arrow_back:")
        return
    run, scenarios = get_run(store(), run_id), navigation.requested("scenarios")
    study = snapshot(store(), run.study_id)
    stored = study.stored
    navigation.link("study", "Back to the study", ":material/arrow_back:", id=stored.id)
    st.title("Make decisions", anchor=False)
    subject = [stored.study.name, study.setting_titles[setting_name(run.setting)], stored.study.problem.title]
    caption = st.empty()
    form = Form(st.session_state.setdefault(f"deciding {stored.id}", Draft()))
    method, file = st.columns([2, 3], gap="medium")
    with method:
        _choose_run(study, run, scenarios)
        ready = run_to_decide_with(run)
    with file:
        run, rows = ready or run, ask_rows(form, stored)
    caption.caption(
        plain(" · ".join(filter(None, subject))),
        help=f"On the command line, `dflboard decide {run.id} FILE` uses this same trained method.",
    )
    if job := ask_job(form, stored, run, scenarios, rows if ready else None):
        job = trade_off.ask_point(job, study)
        worklist.show(job.decided(), job.without_quotas(), stored.study, stored.study.method(run.label))
    st.divider()
    adopting.offer(stored, run.id)


def _choose_run(study: Snapshot, run: Run, scenarios: int | None) -> None:
    """Show a menu of the methods to decide with, and go to the best run of the one that is picked."""
    offered = representatives(study.within(setting_name(run.setting)))
    current = result_name(run.label, scenarios)
    offered[current] = run.label, run.id, scenarios
    chosen = st.selectbox(
        "Method",
        list(offered),
        list(offered).index(current),
        lambda name: result_name(study.names[offered[name][0]], offered[name][2]),
        width=400,
        key=f"method {run.id} {scenarios}",
    )
    if chosen != current:
        _, run_id, count = offered[chosen]
        navigation.go("decide", run=best_trained(study.home, run_id), scenarios=count)
