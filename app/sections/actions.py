"""The buttons that rename, copy, download and delete a study."""

import streamlit as st

from app import navigation
from app.display import download, refusals
from app.exports import outcomes_csv, results_csv, study_archive
from app.report import study_report, to_json
from app.sections import adopting, describing
from app.snapshot import Snapshot
from app.text import plain
from db.studies import delete_study, get_study, plans_using


def show(study: Snapshot) -> None:
    home, stored = study.home, study.stored
    if st.button("Edit", icon=":material/edit:", help="Rename it, give it a note, or archive it."):
        describing.dialog(home, stored.id)
    if st.button(
        "Copy", icon=":material/content_copy:", help="Start a new study from this one's data and choices."
    ):
        navigation.go("new", copy=stored.id)
    with st.popover("Download", icon=":material/download:"):
        stem = f"study-{stored.id}"
        download(
            "The study with its files (ZIP)", f"{stem}.zip", lambda: study_archive(get_study(home, stored.id))
        )
        download("All results (CSV)", f"{stem}-results.csv", lambda: results_csv(home, stored.id))
        download(
            "Every test decision's outcome (CSV)",
            f"{stem}-outcomes.csv",
            lambda: outcomes_csv(home, stored.id),
        )
        download(
            "Results and verdicts (JSON)", f"{stem}.json", lambda: to_json(study_report(home, stored.id))
        )
    with st.popover("Delete", icon=":material/delete:"):
        if plans_using(home, stored.id):
            st.markdown("A plan has used this study. Remove that plan first.")
            adopting.links(stored)
            return
        st.markdown(f"Delete “{plain(stored.study.name)}”?")
        st.caption(
            "Its results and trained models go too, and any upload that no other study uses. There is no undo."
        )
        if st.button("Delete for good", type="primary"):
            with refusals():
                delete_study(home, stored.id)
                navigation.go("home")
