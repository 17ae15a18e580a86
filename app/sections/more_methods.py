"""Adding methods to a study that exists."""

import streamlit as st

from app.display import refusals
from app.forms.draft import Draft, Form
from app.forms.methods import pick_methods
from app.forms.wording import Controls
from app.snapshot import Snapshot
from app.text import counted
from db.submitting import add_methods
from db.uploads import Uploads

_ADDED = "added methods"


def show(study: Snapshot, setting: str) -> None:
    stored, state = study.stored, f"more-methods-{study.stored.id}"
    draft = st.session_state.setdefault(state, Draft())
    data = stored.study.data
    columns = study.once("columns", lambda: Uploads(stored.files.folder).table(data.features, data).columns)
    st.caption("New methods are trained and tested in the same way as the others, and join the verdict.")
    methods = pick_methods(Form(draft, columns=columns), stored.study.situation, (), taken=study.names)
    if st.button("Add and train", type="primary", disabled=not methods, icon=":material/play_arrow:"):
        controls = Controls(type(stored.study.problem), [*stored.study.to_dict()["methods"], *methods])
        with refusals(), controls.naming(), st.spinner("Checking the data"):
            add_methods(study.home, stored.id, methods, draft.files)
            del st.session_state[state]
            st.session_state[_ADDED] = len(methods)
            st.rerun()


def confirm() -> None:
    """Say, once, that methods were added. It is a toast, since the button is far below the progress bar."""
    if added := st.session_state.pop(_ADDED, 0):
        said = f"Added {counted(added, 'method')}. The verdict is updated as training ends."
        st.toast(said, icon=":material/check:", duration="long")
