"""Tables in which to type what is known ahead of the periods to decide, such as tomorrow's promotions."""

from collections.abc import Iterator, Sequence

import pandas as pd
import streamlit as st

from app.forms.draft import Form
from core.history.request import PlannedValue


def ask_planned(form: Form, tables: Sequence[pd.DataFrame]) -> tuple[PlannedValue, ...]:
    """Show editable tables of the inputs known ahead, such as tomorrow's promotions, and return the changed cells.

    `tables` is `DecisionTable.planned`.
    """
    if not tables:
        return ()
    with st.expander("What is planned", expanded=True, icon=":material/edit_calendar:"):
        with st.container(horizontal=True):
            typed = tuple(value for table in tables for value in _edited(form, table))
        st.caption(
            "Where the file does not say, these are as on the last ordinary day. Change what will differ."
        )
    return typed


def _edited(form: Form, table: pd.DataFrame) -> Iterator[PlannedValue]:
    keys = table.index.to_frame(index=False).set_axis(
        ["period ", "item "][: table.index.nlevels], axis="columns"
    )
    before = table.reset_index(drop=True)
    after = st.data_editor(
        keys.join(before),
        column_config={"period ": "Date", "item ": "Item"},  # no column of a file has a space after its name
        disabled=list(keys),
        hide_index=True,
        width="content",
        # Edits are kept by position, so they must not outlive the rows that they were made on.
        key=form.key(f"planned {list(table)} {pd.util.hash_pandas_object(table).sum()}"),
    )
    for column, old in before.items():
        new = after[column] if old.dtype.kind in "bf" else after[column].fillna("").str.strip()
        for row in old.compare(new).index:
            yield PlannedValue(str(column), new[row], *keys.loc[row])
