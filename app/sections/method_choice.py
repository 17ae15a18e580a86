"""The choice of one method, for the tabs that replay its best run."""

import streamlit as st

from app.replaying import representatives
from app.sections.address import kept_in_address
from app.snapshot import Snapshot
from core.evaluation.formats import result_name


def choose_method(study: Snapshot, setting: str) -> tuple[str, str, int, int | None]:
    """Ask for a method, and return its title, its label, its best run's id and its number of scenarios or None.

    At least one run of the setting must have finished.
    """
    methods, best = representatives(study.within(setting)), study.verdict(setting).decide_with
    first = result_name(best.label, best.scenarios) if best else next(iter(methods))
    titles = {key: result_name(study.names[label], count) for key, (label, _, count) in methods.items()}
    just_opened = "method" not in st.session_state
    chosen = st.selectbox(
        "Method", list(methods), format_func=titles.__getitem__, **kept_in_address("method", methods, first)
    )
    # The recommendation changes as methods are added, so the address names even the first choice.
    if just_opened and st.query_params.get("method") != chosen:
        st.query_params["method"] = chosen
    return titles[chosen], *methods[chosen]
