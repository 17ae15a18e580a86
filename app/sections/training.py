"""How the methods were trained: what it took, the curves, what tuning chose, and every run."""

import pandas as pd
import streamlit as st

from app import navigation
from app.charts.curves import curves
from app.charts.style import specification
from app.display import chart, refusals, table
from app.snapshot import Snapshot, current_runs
from app.tables.results import costs
from app.tables.runs import choices, curve_points, run_list, run_name
from app.text import setting_name
from db.runs import Run, cancel, read_diagnostics, retry


def show(study: Snapshot, setting: str) -> None:
    _, runs = current_runs(study.home, study.stored.id)
    if len(done := study.within(setting)):
        st.subheader("What each method took", anchor=False)
        table(study.once(("costs", setting), lambda: costs(done)), key="costs")

    def diagnose() -> tuple[list[dict], pd.DataFrame]:
        ended = [run for run in runs if run.ended and setting_name(run.setting) == setting]
        diagnostics = read_diagnostics(study.home, [run.id for run in ended])
        by_measure = curve_points(ended, diagnostics).groupby("measure")
        return [specification(curves(one, study.colours)) for _, one in by_measure], choices(
            ended, diagnostics
        )

    drawings, chosen = study.once(("diagnostics", setting), diagnose)
    if drawings:
        st.subheader("Learning curves", anchor=False)
        st.caption("A line per run, on the validation data. Each run keeps its best epoch.")
        for number, (column, drawing) in enumerate(zip(st.columns(len(drawings)), drawings, strict=True)):
            with column:
                chart(drawing, f"curves-{number + 1}")
    if len(chosen):
        st.subheader("What tuning chose" if study.stored.study.tune else "What training chose", anchor=False)
        st.caption(
            "Chosen on the validation data alone. The time and the epochs of every try count as training. "
            "“epochs 0” means that no epoch beat the starting forecast, so it was kept."
        )
        table(chosen, key="chosen")

    st.subheader("Runs", anchor=False)
    st.dataframe(run_list(runs), hide_index=True)
    _one_run(study, runs)


def _one_run(study: Snapshot, runs: list[Run]) -> None:
    by_id = {run.id: run for run in runs}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Act on one run", list(by_id), format_func=lambda run: f"{run}: {run_name(by_id[run])}", width=420
        )
        status = by_id[chosen].status
        if status == "done":
            if st.button("Decide with this run", icon=":material/checklist:"):
                navigation.go("decide", run=chosen)
            return
        label, act = ("Cancel", cancel) if status in ("queued", "running") else ("Retry", retry)
        clicked = st.button(f"{label} this run")
    if clicked:
        with refusals():
            act(study.home, study.stored.id, [chosen])
            st.rerun()
