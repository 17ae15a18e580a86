"""The answer to the study's question, and the two things to do with it."""

from collections.abc import Iterator

import streamlit as st

from app import navigation
from app.charts.style import specification, to_svg
from app.charts.verdict import differences, gains
from app.display import chart, download
from app.snapshot import Snapshot
from app.text import plain, result_name
from core.evaluation.verdict import Choice, Verdict

_HELP = (
    "Every method is tested on the same decisions, which none of them saw in training, and compared with the "
    "baseline decision by decision. A line is a 95% interval that allows for the seeds and for the number of "
    "comparisons. A method is better or worse only if its line stays clear of zero. Among the better ones, "
    "the validation data picks the winner, so it need not be the one furthest right here."
)


def show(study: Snapshot, setting: str) -> None:
    verdict, frame = study.verdict(setting), gains(study.verdict(setting).comparisons)
    statuses = study.results.loc[study.results["setting"] == setting, "status"]
    waiting = statuses.isin(("queued", "running")).any()
    if waiting and frame.empty:
        st.caption(
            "The verdict appears here once the baseline and another method have finished all their seeds."
        )
        return
    with st.container(border=True, key="verdict"):
        with st.container(gap=None):
            st.caption("**VERDICT SO FAR**" if waiting else "**VERDICT**", help=_HELP)
            st.subheader(plain(verdict.sentence), anchor=False)
        if verdict.recommended:
            # Labels are often the field's abbreviations, which the sentence's reader may not know.
            named = dict.fromkeys((verdict.recommended.label, verdict.baseline))
            meanings = [f"{label} = {study.titles[label]}" for label in named]
            if size := study.stored.study.data.cohort_size:
                meanings.append(f"A decision = a choice among {size:,} rows")
            st.caption(plain("  ·  ".join(meanings)))
        if len(frame):
            drawing = study.once(
                ("verdict", setting),
                lambda: specification(differences(frame, verdict.baseline, study.colours)),
            )
            chart(drawing, "verdict", save=False)
        for note in (*verdict.notes, *_passed_over(verdict)):
            st.caption(f":material/info: {plain(note)}")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if verdict.recommended:
                _next_steps(study, setting, verdict.recommended)
            if len(frame):
                st.space("stretch")
                download("SVG", "verdict.svg", lambda: to_svg(drawing), quiet=True)


def _passed_over(verdict: Verdict) -> Iterator[str]:
    """Why the winner is not the one furthest right."""
    better = [one for one in verdict.comparisons if one.outcome == "better"]
    if better and (won := verdict.recommended):
        ahead = min(better, key=lambda one: one.difference or 0.0)
        if (ahead.label, ahead.scenarios) != (won.label, won.scenarios):
            yield (
                f"“{result_name(ahead.label, ahead.scenarios)}” is further ahead in this test. The winner is "
                "picked on the validation data, since picking it on the test would overstate its gain."
            )


def _next_steps(study: Snapshot, setting: str, choice: Choice) -> None:
    if st.button("Open the brief", type="primary", icon=":material/description:"):
        navigation.go("brief", study=study.stored.id, setting=study.settings.index(setting) or None)
    if st.button("Make decisions", icon=":material/checklist:"):
        navigation.go("decide", run=choice.run, scenarios=choice.scenarios)
