"""What a method such as `auto` tried and chose: one sentence, and a chart of the candidates."""

from functools import partial

import streamlit as st

from app.display import chart
from app.snapshot import Snapshot
from app.text import plain
from core.charts.attempts import attempts


def show(study: Snapshot, setting: str) -> None:
    report = study.report
    for number, notes in enumerate(report.choices_in(study.verdict(setting).setting)):
        title, key = plain(f"What “{study.names[notes.label]}” tried and chose"), f"tried-{number}"
        with st.expander(title, key=key, on_change="rerun") as fold:
            st.markdown(plain(notes.note))
            if notes.tried and fold.open:
                chart(study.drawing(key, setting, partial(attempts, notes.tried, report.scale)), key)
            if notes.remarks:
                st.markdown("\n".join(f"- {plain(line)}" for line in notes.remarks))
            st.caption(f"This is run {notes.run}{' on its last fold' if report.data.folds > 1 else ''}.")
