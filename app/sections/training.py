"""How the methods were trained: what it took, the curves, what tuning chose, and every run."""

from functools import partial

import pandas as pd
import streamlit as st

from app import navigation
from app.display import chart, csv_download, refusals, table
from app.snapshot import Snapshot, current_runs
from app.tables.results import as_text, training_figures
from app.tables.runs import chosen_options, curve_points, run_list, run_name
from app.text import setting_name
from core.charts.curves import curves
from core.charts.style import specification
from db.runs import Run, cancel, read_diagnostics, retry


def show(study: Snapshot, setting: str) -> None:
    runs = study.named_runs(current_runs(study.home, study.stored.id)[1])
    if len(study.within(setting)):
        st.subheader("What each method took", anchor=False)
        means = study.once(("effort", setting), lambda: training_figures(partial(study.averages, setting)))
        table(as_text(means, study.stored.study.problem.display), key="training")
        csv_download(means, "training")

    def curves_and_options() -> tuple[list[dict], pd.DataFrame]:
        ended = [run for run in runs if run.ended and setting_name(run.setting) == setting]
        diagnostics = read_diagnostics(study.home, [run.id for run in ended])
        by_measure = curve_points(ended, diagnostics).groupby("measure")
        title = study.setting_titles[setting]
        drawings = [specification(curves(one, study.colours), title) for _, one in by_measure]
        return drawings, chosen_options(ended, diagnostics)

    drawings, chosen = study.once(("diagnostics", setting), curves_and_options)
    if drawings:
        st.subheader("Learning curves", anchor=False)
        st.caption(
            "A line per training, measured on data that was set aside for checking (validation). Lower is "
            "better, and each training keeps its best pass."
        )
        for number, (column, drawing) in enumerate(zip(st.columns(len(drawings)), drawings, strict=True)):
            with column:
                chart(drawing, f"curves-{number + 1}")
    if len(chosen):
        st.subheader("What tuning chose" if study.stored.study.tune else "What training chose", anchor=False)
        st.caption(
            "The options that did best on the validation data. Every try counts towards the time to train. "
            "“epochs 0” means that no pass over the data beat the starting forecast, so it was kept."
        )
        table(chosen, key="chosen")
        csv_download(chosen, "chosen-options")

    st.subheader("Runs", anchor=False)
    st.caption("A run is one method, trained and tested once. Its seed fixes the chance in that training.")
    st.dataframe(listed := run_list(runs, study.setting_titles), hide_index=True)
    csv_download(listed, "runs")
    _one_run(study, runs)


def _one_run(study: Snapshot, runs: list[Run]) -> None:
    names = {run.id: f"{run.id}: {run_name(run, study.setting_titles)}" for run in runs}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Act on one run", list(names), format_func=names.__getitem__, width=420)
        status = next(run.status for run in runs if run.id == chosen)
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
