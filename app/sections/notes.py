"""What a method such as `auto` tried and chose, in its own words."""

import streamlit as st

from app.snapshot import Snapshot
from app.text import plain


def show(study: Snapshot, setting: str) -> None:
    for notes in study.report.choices_in(study.verdict(setting).setting):
        choice, *lines = notes.lines
        with st.expander(plain(f"What “{study.names[notes.label]}” tried and chose")):
            st.markdown(plain(choice))
            st.markdown("\n".join(f"- {plain(line)}" for line in lines))
            folds = " on its last fold" if study.report.data.folds > 1 else ""
            st.caption(
                f"This is run {notes.run}{folds}. "
                "Regret is the shortfall from the best in hindsight, so less is better."
            )
