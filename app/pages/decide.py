"""The Decide page: upload new rows, and get a chosen run's decisions for them."""

import streamlit as st

from app import navigation
from app.forms.draft import Draft, Form
from app.forms.new_rows import ask_rows
from app.replaying import representatives
from app.sections import adopting, worklist
from app.sections.job import ask_job
from app.session import store
from app.snapshot import Snapshot, snapshot
from app.text import plain, setting_name
from core.evaluation.formats import result_name
from db.runs import Run, best_trained, get_run
from db.submitting import queue_refit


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
    st.caption(
        plain(" · ".join(filter(None, subject))),
        help=f"On the command line, `dflboard decide {run.id} FILE` uses this same trained method.",
    )
    form = Form(st.session_state.setdefault(f"deciding {stored.id}", Draft()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_run(study, run, scenarios)
        _offer_refit(study, run, scenarios)
    if job := ask_job(form, stored, run, scenarios, ask_rows(form, stored)):
        worklist.show(job.decided(), job.without_quotas(), stored.study, stored.study.method(run.label))
    st.divider()
    adopting.offer(stored, run.id)


def _choose_run(study: Snapshot, run: Run, scenarios: int | None) -> None:
    """Ask which method to decide with. Each stands for its best run, except that of the run in the address."""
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


def _offer_refit(study: Snapshot, run: Run, scenarios: int | None) -> None:
    if run.refit_of is not None:
        st.badge("Trained on all the study's rows", color="green", icon=":material/check:")
        return
    meaning = "The study kept some rows back for testing. This lets the same method learn from all of them."
    waiting = f"refit of {run.id}"
    if st.button("Retrain on all rows", icon=":material/model_training:", help=meaning):
        st.session_state[waiting] = queue_refit(study.home, run.id)
    if waiting in st.session_state:
        _await_refit(waiting, scenarios)


@st.fragment(run_every=1)
def _await_refit(waiting: str, scenarios: int | None) -> None:
    refit = get_run(store(), st.session_state[waiting])
    if refit.status == "done":
        del st.session_state[waiting]
        navigation.go("decide", run=refit.id, scenarios=scenarios)
    elif refit.status in ("failed", "cancelled"):
        st.error(plain(refit.error or "The retraining was cancelled."))
    else:
        st.progress(refit.progress, plain(refit.stage or "Waiting for its turn"), width=220)
