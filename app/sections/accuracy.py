"""Whether the more accurate methods also made the better decisions."""

import altair as alt
import streamlit as st

from app.charts.accuracy import error_against_quality, fitted_lines
from app.display import chart
from app.replaying import fits
from app.sections.results import choose_metric
from app.snapshot import Snapshot
from app.text import plain
from core.charts.style import specification


def show(study: Snapshot, setting: str) -> None:
    if study.within(setting).empty:
        st.caption("This appears when the first run has finished.")
        return
    if list(study.stored.summary.inputs.values()) == ["number"]:
        _lines(study, setting)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Prediction error against decisions", anchor=False)
        metric = choose_metric(study)
    st.caption(
        "The error is the average squared gap between prediction and truth. If accuracy were all that "
        "mattered, the method furthest left would always decide best. "
        f"**{metric.name}.** {metric.meaning}"
    )

    def draw() -> alt.Chart:
        errors, quality = study.averages(setting, "mse"), study.averages(setting, metric.key)
        return error_against_quality(errors, quality, metric, study.colours, study.report.scale.axis(metric))

    chart(study.drawing(("accuracy", metric.key), setting, draw), "error-against-regret")
    if missing := [f"“{one.name}”" for one in study.averages(setting, "mse") if not one.seeds]:
        st.caption(plain(f"Not drawn, for lack of a finite error: {', '.join(missing)}."))


def _lines(study: Snapshot, setting: str) -> None:
    def draw() -> dict | None:
        found = fits(study, setting)
        return (
            None
            if found is None
            else specification(fitted_lines(*found, study.colours), study.setting_titles[setting])
        )

    with st.spinner("Drawing the fitted lines"):
        drawing = study.once(("lines", setting), draw)
    if drawing:
        st.subheader("What each method learned", anchor=False)
        st.caption(
            "The dots are the test data, and each line is one method's prediction. A line can be far from most "
            "dots and still lead to the right decision."
        )
        chart(drawing, "fitted-lines")
