"""While a study runs: progress, live curves, cancel and retry."""

import time

import streamlit as st

from app import watchers
from app.display import chart, refusals
from app.snapshot import NOTABLE_GROWTH, STALE_SECONDS, Snapshot, current_runs, version_of
from app.tables.runs import curve_points, failures, latest, run_name, state, time_to_go
from app.text import counted, plain
from core.charts.curves import curves
from core.charts.style import specification
from db.runs import cancel, read_diagnostics, retry
from db.studies import Counts

REFRESH_SECONDS = 2  # for the progress bar
REDRAW_SECONDS = 6  # for the curves, and at most for the whole page
_SHOWN = 4


def show(study: Snapshot) -> None:
    counts, runs = current_runs(study.home, study.stored.id)
    # The last run may have ended since the snapshot was taken. Then the refresh redraws the page.
    if counts.active or version_of(runs) != study.version:
        slowdown = watchers.slowdown()
        with st.container(border=True, key="progress"):
            st.fragment(_bar, run_every=REFRESH_SECONDS * slowdown)(study, time.monotonic(), slowdown)
            st.fragment(_curves, run_every=REDRAW_SECONDS * slowdown)(study, slowdown)
    for failure in (reasons := failures(study.named_runs(runs)))[:_SHOWN]:
        st.error(plain(failure), icon=":material/error:")
    if len(reasons) > _SHOWN:
        st.caption("The Training tab lists every run with its reason.")
    if stopped := counts.failed + counts.cancelled:
        with st.container(horizontal=True, vertical_alignment="center"):
            again = st.button(f"Retry {counted(stopped, 'run')}", key="retry", icon=":material/replay:")
            if not counts.active:
                st.caption(f"{state(counts)}.")
        if again:
            with refusals():
                retry(study.home, study.stored.id)
                st.rerun()


def _bar(study: Snapshot, drawn: float, slowdown: int) -> None:
    counts, runs = current_runs(study.home, study.stored.id)
    running = study.named_runs(run for run in runs if run.status == "running")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.progress(counts.ended / max(counts.total, 1), f"**{state(counts)}**")
        stop = st.button("Cancel", icon=":material/stop_circle:", help="Stop the runs that are not finished.")
    now = [plain(f"{run_name(run, study.setting_titles)}: {run.stage}") for run in running[:_SHOWN]]
    note = f"{time_to_go(runs) if now else 'Waiting for its turn.'} You can close this tab and come back."
    st.caption("  \n".join([*now, note.lstrip()]))
    if stop:
        with refusals():
            cancel(study.home, study.stored.id)
            st.rerun()
    # The rest comes last, because redrawing the page would lose a click on Cancel that has not been read yet.
    seconds = time.monotonic() - drawn
    if version_of(runs) != study.version and is_redraw_due(counts, study.counts.ended, seconds / slowdown):
        st.rerun()
    if seconds > REFRESH_SECONDS / 2:  # a tab that only passes through is no watcher
        watchers.note_this_tab()
        if watchers.slowdown() > slowdown:
            st.rerun()  # only the whole page can set a new pace


def is_redraw_due(counts: Counts, ended_then: int, seconds_since: float) -> bool:
    """Whether to redraw the whole page, last drawn `seconds_since` ago when `ended_then` runs had ended.

    It is due at once if all runs have ended, and otherwise after `REDRAW_SECONDS`, or after `STALE_SECONDS` if only a
    few more have.
    """
    matters = counts.ended >= NOTABLE_GROWTH * ended_then
    return not counts.active or seconds_since > (REDRAW_SECONDS if matters else STALE_SECONDS)


def _curves(study: Snapshot, slowdown: int) -> None:
    def draw() -> list[dict]:
        counts, runs = current_runs(study.home, study.stored.id)
        # Some methods have no curve, so include a recent run of each, or the chart would come and go.
        recent = study.named_runs(latest(runs, counts.running + len(study.names)))
        points = curve_points(recent, read_diagnostics(study.home, [run.id for run in recent]))
        return [specification(curves(one, study.colours, 160)) for _, one in points.groupby("measure")]

    moment = slowdown, time.monotonic() // (REFRESH_SECONDS * slowdown)
    for number, drawing in enumerate(study.once(("live", moment), draw)):
        chart(drawing, f"live-{number}", save=False)
