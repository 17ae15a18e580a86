"""Every list that a plan has recorded, with its earlier versions, to look up and download."""

from collections.abc import Sequence

import streamlit as st

from app.display import download
from app.forms.draft import Form
from app.session import store
from app.tables.plans import version_table
from core.plans.reading_back import described, recorded_decisions
from core.plans.record import Line
from core.tables.writing import to_csv
from db.plans.names import Plan
from db.plans.store import open_plan


def show(form: Form, plan: Plan, versions: Sequence[Line]) -> None:
    if not (listed := described(versions)[::-1]):
        return
    with st.expander("Recorded lists", type="compact"):
        st.dataframe(version_table(listed), hide_index=True, height=min(38 + 35 * len(listed), 320))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = {f"{one['instance']}, version {one['version']}": one for one in listed}
            kept = form.kept(f"version of {len(options)}", next(iter(options)), among=options)
            chosen = options[st.selectbox("List", list(options), width=320, **kept)]
            download(
                "Its decisions",
                "recorded.csv",
                lambda: to_csv(
                    recorded_decisions(open_plan(store(), plan.name), chosen["instance"], chosen["version"])
                ),
            )
