"""The dialog that renames a study, gives it a note, and archives it."""

import streamlit as st

from app.display import refusals
from db.home import Home
from db.studies import LONGEST_NOTE, archive_studies, describe_study, get_study


@st.dialog("Name and note")
def dialog(home: Home, study_id: int) -> None:
    with refusals():
        stored = get_study(home, study_id)
        with st.form(f"describe {study_id}", border=False):
            is_fixed = stored.collection is not None
            hint = "Its suite names it." if is_fixed else None
            name = st.text_input("Name", stored.study.name, max_chars=200, disabled=is_fixed, help=hint)
            note = st.text_area("Note", stored.note, max_chars=LONGEST_NOTE)
            archived = st.checkbox(
                "Archived", stored.archived, help="Home lists it only among the archived ones."
            )
            saved = st.form_submit_button("Save", type="primary")
        if saved:
            describe_study(home, study_id, name, note)
            archive_studies(home, [study_id], archived)
            st.rerun()
