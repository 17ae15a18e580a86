"""The questions about the rows: which of them make one decision, and which are set aside for testing."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from app.forms import fields
from app.forms.draft import Form
from app.forms.guessing import without_lists
from app.forms.guessing.upload import Upload
from app.forms.history import ask_history
from app.forms.panels import Panels
from app.forms.wording import CHOICES
from core.problems.template import Template
from core.rows.options import Data, Split

_FIELDS = Data.model_fields
_AUTOMATIC = {"placeholder": "Automatic"}


def ask_rows(
    form: Form, panels: Panels, upload: Upload, start: Mapping[str, Any], template: type[Template]
) -> dict[str, Any]:
    """Ask which rows make one decision, and return the answers as options of the study's `[data]` table."""
    is_list = st.segmented_control(
        "How are the rows arranged?",
        [False, True],
        format_func=lambda is_list: "One long list to choose from" if is_list else "Many past decisions",
        required=True,
        help="Many past decisions: a row, or a group of rows, for each day or case. One long list: a row per "
        "person or thing, dealt into lists so that there are many decisions to test on.",
        **form.kept("is_list", "cohort_size" in start),
    )
    if is_list:
        pool = fields.options(form, Data, ("item", "cohort_size", "population"), start)
        st.caption(
            "The rows are dealt into lists, and each list is one decision to test on. To give the budget or count "
            "of your whole programme, enter its number of people under “Limits are per”."
        )
        return pool | {"layout": "list"}
    entered, start = {}, without_lists(start)
    with st.grid(3, min_column_width=240):
        for name, blank in (("instance", "Row"), ("item", "Column, or row of a decision")):
            label = fields.labelled(name, _FIELDS[name]) | {"placeholder": blank}
            entered[name] = fields.columns(form, name, label, start.get(name))
        layouts, label = CHOICES["layout"], fields.labelled("layout", _FIELDS["layout"]) | _AUTOMATIC
        first = start.get("layout")
        layout = fields.choice(form, "layout", label, layouts, first if first in layouts else None)
    is_dated = "history" in start or _is_dated(upload, entered["instance"])
    history = ask_history(form, panels, start, template.schedules) if is_dated else None
    return fields.given(entered | {"layout": layout, "history": history})


def ask_split(form: Form, start: Mapping[str, Any]) -> dict[str, Any]:
    """Ask what to set aside for testing, and return the `[split]` table."""
    known = Split.model_fields
    with st.grid(3, min_column_width=240):
        label = fields.labelled("kind", known["kind"]) | _AUTOMATIC
        kind = fields.choice(form, "kind", label, CHOICES["kind"], start.get("kind"))
        entered = {"kind": kind}
        own = {"column": ["column"], "folds": ["folds", "fractions"]}.get(kind or "", ["fractions"])
        for name in (*own, "group", "seed"):
            ask = fields.column if name in ("column", "group") else fields.option
            entered[name] = ask(form, name, known[name], start.get(name))
    return fields.given(entered)


def _is_dated(upload: Upload, instance: list[str]) -> bool:
    table = upload.table_with(instance[0]) if instance else None
    return table is not None and table.can_be_dates(instance[0])
