"""The question of a stock count, for goods that keep."""

import streamlit as st

from app.forms import fields
from app.forms.draft import Form
from app.text import plain
from core.decisions.request import DecisionRequest
from core.errors import listing
from core.examples.samples import sample_rows
from core.study.schema import Study


def ask_count(form: Form, study: Study, *, is_tracked: bool) -> tuple[str, bytes] | None:
    """Ask for a file with the current stock, and return its name and content, or None if none is given.

    `is_tracked` says that a plan keeps track of the stock, so the file is optional. It is forgotten with the next
    upload of the history, or else last week's count would be taken for this week's.
    """
    form = form.within("count of", form.draft.file_ids.get(form.slot("new"), ""))
    label = "Stock count" + " (optional)" * is_tracked
    meaning = "due_1 is what arrives at the start of the period to decide, due_2 in the next, and so on."
    if name := fields.upload(form, "stock", {"label": label, "help": meaning}, None):
        return name, form.draft.files.read(name)
    if is_tracked:
        st.caption(
            "The plan keeps track of the stock. Give a count if you ordered otherwise, or a delivery was late."
        )
        return None
    keys = listing(study.data.item or ["item"])
    st.caption(
        plain(
            f"An order depends on what is in stock. Upload a table with the columns {keys} and 'on_hand', and "
            "'due_1', 'due_2' and so on for what is already on its way."
        )
    )
    sample = form.draft.once("sample", lambda: sample_rows(study))
    return (
        sample
        if sample and st.toggle("Use the example's count", **form.kept("sample count", False))
        else None
    )


def with_count(request: DecisionRequest, name: str, content: bytes) -> DecisionRequest:
    path = f"count/{name}"  # the history may have the same name
    return request.model_copy(update={"files": request.files.with_file(path, content), "stock": path})
