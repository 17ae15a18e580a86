"""Refitting a tested method on all of its study's rows before it decides, without the user having to ask."""

import streamlit as st

from app.session import store
from app.text import plain
from core.errors import InputError
from db.models import UNFINISHED
from db.runs import Run, best_trained, get_run
from db.submitting import queue_refit

_WHY = "The study kept some rows back for testing, and its figures stay those of that test."


def run_to_decide_with(run: Run) -> Run | None:
    """Return a run's refit on all the rows, or None while that is being trained. The first visit queues it.

    If no refit can be had, or the user will not wait, this says so and returns the run as it was tested.
    """
    home, key = store(), f"refit of {run.id}"
    try:
        if not (refit := get_run(home, best_trained(home, run.id))).refit_of:
            if key not in st.session_state:  # once, so that a failure is not repeated on every click
                st.session_state[key] = queue_refit(home, run.id)
            refit = get_run(home, st.session_state[key])
    except InputError as error:
        return _as_tested(run, str(error))
    if refit.status == "done":
        st.badge("Learned from all the study's rows", color="green", icon=":material/check:", help=_WHY)
        return refit
    if refit.status not in UNFINISHED:
        return _as_tested(run, refit.error or "That was cancelled.")
    if not home.has_supervisor():
        return _as_tested(run, "Nothing is training in this home folder just now.")
    _progress(refit.id)
    impatient = st.toggle(
        "Do not wait", key=f"{key} skipped", help="Decide with the method as it was tested."
    )
    return run if impatient else None


def _as_tested(run: Run, why: str) -> Run:
    st.badge(
        "Has not learned from the test's rows", color="orange", icon=":material/warning:", help=plain(why)
    )
    return run


@st.fragment(run_every=1)
def _progress(refit_id: int) -> None:
    if (refit := get_run(store(), refit_id)).status not in UNFINISHED:
        st.rerun()
    st.progress(refit.progress, plain(f"Learning from all the study's rows… {refit.stage}"), width=480)
