"""A request for the form arrives while the study that it launched is still being drawn."""

from unittest.mock import patch

import pytest
import streamlit as st
from streamlit.util import calc_hash

from tests.app.pages.driving import launched, run, upload, visit
from tests.db.cases import offers


@pytest.mark.parametrize(("browser_is_at", "title"), [("new", "offers"), ("study", "New study")])
def test_a_late_click_leads_to_the_study_and_the_menu_to_a_new_form(home, browser_is_at, title):
    app = upload(visit("new"), "Your data", "offers.csv", offers())
    with patch("app.pages.study.show", st.stop):
        launched(app, home)
    app._page_hash = calc_hash("new")
    with patch("app.navigation.get_script_run_ctx") as context:
        context().context_info.url = f"http://localhost/{browser_is_at}"
        assert run(app).title[0].value == title
