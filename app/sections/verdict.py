"""The answer to the study's question, and the two things to do with it."""

import streamlit as st

from app import navigation
from app.charts.style import specification
from app.charts.verdict import differences, gains
from app.display import chart
from app.snapshot import Snapshot
from app.text import plain

_HELP = (
    "Every method is tested on the same decisions, which none of them saw in training, and compared with the "
    "baseline decision by decision. A line is a 95% interval that allows for the seeds and for the number of "
    "comparisons. A method is better or worse only if its line stays clear of zero."
)


def show(study: Snapshot, setting: str) -> None:
    verdict = study.verdict(setting)
    with st.container(border=True, key="verdict"):
        st.caption("**VERDICT**", help=_HELP)
        st.subheader(plain(verdict.sentence), anchor=False)
        if len(frame := gains(verdict.comparisons)):
            drawing = study.once(
                ("verdict", setting),
                lambda: specification(differences(frame, verdict.baseline, study.colours)),
            )
            chart(drawing, "verdict")
        for note in verdict.notes:
            st.caption(f":material/info: {plain(note)}")
        with st.container(horizontal=True):
            if verdict.recommended:
                if st.button("Open the brief", type="primary", icon=":material/description:"):
                    swept = study.settings.index(setting) or None
                    navigation.go("brief", study=study.stored.id, setting=swept)
                choice = verdict.recommended
                if st.button(
                    "Make decisions", icon=":material/checklist:", help=f"With “{plain(choice.label)}”."
                ):
                    navigation.go("decide", run=choice.run, scenarios=choice.scenarios)
