"""The part of the Study page that shows how the study was set up."""

import streamlit as st

from app.display import csv_download, table
from app.forms.methods import explain_methods
from app.snapshot import Snapshot
from app.tables.setup import data_facts, problem_facts
from core.study.file import study_toml
from core.tables.dialect import base_name
from db.studies import get_study


def show(study: Snapshot, setting: str) -> None:
    stored = get_study(study.home, study.stored.id)  # the Brief's wording may be newer than the snapshot
    facts = {"data": data_facts(stored), "problem": problem_facts(stored.study)}
    for column, (name, frame) in zip(st.columns(2, gap="large"), facts.items(), strict=True):
        with column:
            table(frame)
            csv_download(frame, name)
    explain_methods(stored.study.methods)
    with st.expander("The study file, with every option"):
        st.code(study_toml(stored.study.with_files(base_name)), language="toml", wrap_lines=True)
