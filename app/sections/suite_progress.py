"""While several studies run: their progress together, and a button that stops them."""

from collections.abc import Sequence

import streamlit as st

from app.text import plain
from db.home import Home
from db.runs import cancel, running_in
from db.suites import total_counts

REFRESH_SECONDS = 2
_SHOWN = 4


@st.fragment(run_every=REFRESH_SECONDS)
def show(home: Home, study_ids: Sequence[int]) -> None:
    counts = total_counts(home, study_ids)
    if not counts.active:
        st.rerun()
    st.progress(counts.ended / counts.total, f"{counts.ended:,} of {counts.total:,} runs ended")
    st.caption(
        "  \n".join(plain(f"{run.label}: {run.stage}") for run in running_in(home, study_ids)[:_SHOWN])
    )
    with st.container(horizontal=True):
        if st.button("Show the figures so far", icon=":material/refresh:"):
            st.rerun()
        if st.button("Stop", icon=":material/stop:", help="Finished runs are kept."):
            for study_id in study_ids:
                cancel(home, study_id)
            st.rerun()
