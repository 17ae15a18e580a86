"""Which inputs matter most to the regret."""

import streamlit as st

from app.charts.importance import added_regret
from app.display import chart, csv_download
from app.replaying import importance
from app.sections.method_choice import choose_method
from app.snapshot import Snapshot
from core.charts.style import specification
from core.runs.importance import INPUTS


def show(study: Snapshot, setting: str) -> None:
    if study.within(setting).empty:
        st.caption("This appears when the first run has finished.")
        return
    st.subheader("Which inputs matter most", anchor=False)
    with st.container(width=540):
        title, label, run, scenarios = choose_method(study, setting)
    with st.spinner("Deciding again with each input shuffled"):
        table = study.once(("importance", run, scenarios), lambda: importance(study, run, scenarios))
    if table.empty:
        st.caption("This method does not predict from the inputs. Choose another.")
        return
    st.caption(
        "Each input in turn is shuffled among the test rows, and the decisions are made again. A bar is the regret "
        "that this adds, in the units of your data, and its line is a 95% interval. Two inputs that say the same "
        "share their bars, and a long bar does not show that the input causes anything."
        + (f" These are the {INPUTS} inputs that move the predictions most." if len(table) == INPUTS else "")
    )
    drawing = added_regret(table, study.colours[study.names[label]], study.report.scale)
    chart(specification(drawing, title), "inputs")
    csv_download(table, "inputs")
