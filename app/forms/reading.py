"""The questions about the files, and how they are read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.display import warnings
from app.forms import fields
from app.forms.draft import Form
from app.forms.guessing.upload import Upload
from app.forms.wording import LABELS, Controls
from app.tables.preview import preview
from app.text import counted, plain
from core.errors import InputError
from core.options.validation import explained
from core.tables import Dialect
from core.tables.dialect import base_name

_SLOTS = {
    "features": "What is known before deciding (the features). It may hold the outcomes too.",
    "targets": "What turned out to be true (the targets), if it is in a file of its own.",
    "items": "A row per item: its name first, then constants such as its weight or cost.",
}
_PER_FILE = ("sheet", "header_row")
_SHOWN_FAULTS = 3


def ask_files(form: Form, start: Mapping[str, Any]) -> Upload | None:
    """Ask for the files and preview them.

    Returns None until there are features, and raises InputError while a file cannot be read at all.
    """
    names = {}
    for place, (slot, meaning) in zip(st.columns(len(_SLOTS)), _SLOTS.items(), strict=True):
        with place:
            names[slot] = fields.upload(form, slot, {"label": LABELS[slot], "help": meaning}, start.get(slot))
    if not names["features"]:
        return None
    present = list(dict.fromkeys(name for name in names.values() if name))
    notes, fold = st.container(), st.expander("See how the data was read", type="compact")
    previews, options = fold.container(), fold.container()
    form = replace(form.within("dialect"), columns=form.draft.columns)
    with notes:
        dialect = _ask_dialect(form, options, present, start)
    upload = form.draft.once(repr(dialect), lambda: Upload(form.draft.files, fields.given(names), dialect))
    try:
        columns = upload.columns
    except InputError as error:
        form.draft.ask([error], Dialect.model_fields)
        raise
    with previews:
        found = _preview(form, upload)
    with notes:
        warnings(map(Controls().message, found[:_SHOWN_FAULTS]))
    form.draft.ask(found, Dialect.model_fields)
    # The dialect is asked before the files are read, but its `categories` are chosen among their columns.
    if columns != form.draft.columns:
        form.draft.columns = columns
        st.rerun()
    return upload


def _ask_dialect(form: Form, fold: DeltaGenerator, names: Sequence[str], start: Mapping[str, Any]) -> Dialect:
    """Ask how the files are written, such as their decimal mark and date order.

    Questions that the files leave open are shown at once, and the rest go into the collapsed `fold`.
    """
    with explained("data"):
        first = Dialect.model_validate({key: start[key] for key in Dialect.model_fields if key in start})
    shared = [key for key in Dialect.model_fields if key not in _PER_FILE]
    front = [key for key in shared if key in form.draft.asked]
    sheets = {base_name(name): _ask_sheet(form, name, first, names) for name in names}
    if len(names) == 1 and any(sheets.values()):
        st.caption("If the outcomes or the items are on another sheet, upload the same workbook there too.")
    entered = fields.options(form, Dialect, front, start) if front else {}
    with fold:
        entered |= fields.options(form, Dialect, [key for key in shared if key not in front], start)
    with (st if "header_row" in form.draft.asked else fold).grid(3, min_column_width=240):
        headers = {base_name(name): _ask_header(form, name, first) for name in names}
    per_file = {"sheet": fields.given(sheets) or None, "header_row": fields.given(headers) or None}
    with explained("data"):
        return Dialect.model_validate(entered | per_file)


def _ask_sheet(form: Form, name: str, first: Dialect, names: Sequence[str]) -> str | None:
    sheets = form.draft.once(("sheets", name), lambda: form.draft.files.sheets(name))
    if len(sheets) < 2:
        return None
    start = first.sheet_of(base_name(name))
    # The same workbook in a second slot is there for its next sheet.
    contents = form.draft.files.contents
    earlier = sum(contents.get(other) == contents.get(name) for other in names[: names.index(name)])
    kept = form.within(name, *sheets).kept(
        "sheet", start if start in sheets else sheets[earlier % len(sheets)]
    )
    return st.selectbox(f"Sheet of {plain(name)}", sheets, width=360, **kept)


def _ask_header(form: Form, name: str, first: Dialect) -> int | None:
    return st.number_input(
        f"Header row of {plain(name)}",
        min_value=0,
        value=None,
        placeholder="Automatic",
        help="The row with the column names, or 0 if there is none.",
        **form.within(name).kept("header_row", first.header_row_of(base_name(name))),
    )


def _preview(form: Form, upload: Upload) -> list[InputError]:
    """Show the first rows of each table as they were read. Return an error for each column whose type is unclear."""
    unsettled = []
    for place, table in zip(
        st.tabs([plain(table.name) for table in upload.tables]), upload.tables, strict=True
    ):
        key = "preview", table.name, repr(upload.dialect)
        frame, faults = form.draft.once(key, partial(preview, table))
        unsettled += faults
        size = f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}."
        place.caption(plain(" ".join([size, *table.notes])))
        place.dataframe(frame, row_height=30)
    return unsettled
