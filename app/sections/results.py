"""The tables of regret and infeasibility, the problem's own figures, and the charts of scenarios."""

from collections.abc import Iterator, Sequence

import altair as alt
import streamlit as st

from app.display import chart, csv_download, download, table
from app.snapshot import Snapshot
from app.tables.results import as_text, for_download, in_total, mean_table, worked_example
from app.text import plain, setting_name
from core.charts.scenarios import against_scenarios, scenario_points
from core.evaluation.averages import Average
from core.evaluation.metrics import INFEASIBILITY, NORMALIZED_REGRET, RELATIVE_REGRET, Metric
from core.evaluation.table import by_setting, what_varies
from core.tables.latex import to_latex
from core.tables.writing import to_csv

_TIMES = {"Same solver": "highs_seconds", "Fastest solver": "inference_seconds"}
_TOTALS = (
    "The verdict and the other figures on this page rest on totals, so their percentages differ from these. "
    f"The measure “{NORMALIZED_REGRET.name}” matches them."
)
_ONE_COUNT = "For a curve, add this method again under “Add methods”, with several numbers of scenarios."


def show(study: Snapshot, setting: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("How good the decisions were", anchor=False)
        metric = choose_metric(study)
    _table(study, metric, "regret", study.once("kept starts", study.report.kept_starts))
    if study.report.has_corrections:
        st.subheader("How often a decision had to be corrected", anchor=False)
        _table(study, INFEASIBILITY, "infeasibility")

    if details := study.once(("details", setting), lambda: study.details(setting)):
        st.subheader("What the decisions led to", anchor=False)
        st.caption(plain(f"The mean per {study.report.scale.period}, on the test data."))
        means = mean_table(details)
        table(as_text(means, study.stored.study.problem.display), key="details")
        csv_download(means, "details")

    if not study.report.has_corrections:
        with st.expander(
            "No decision had to be corrected: no limit depends on a prediction.", type="compact"
        ):
            _table(study, INFEASIBILITY, "infeasibility")

    if study.within(setting)["scenarios"].notna().any():
        _scenarios(study, setting, metric)


def choose_metric(study: Snapshot) -> Metric:
    by_name = {metric.name: metric for metric in study.report.metrics}
    # The headline depends on the results. A widget drawn before there are any would keep the wrong default.
    if len(by_name) == 1 or study.done.empty:
        return study.report.headline
    name = st.selectbox(
        "Measure", list(by_name), key="measure", bind="query-params", label_visibility="collapsed", width=200
    )
    return by_name[name]


def _averages(study: Snapshot, metric: Metric) -> list[Average]:
    return study.once(("table", metric.key), lambda: study.report.averages(metric.key))


def _table(study: Snapshot, metric: Metric, name: str, notes: Sequence[str] = ()) -> None:
    averages, axis = _averages(study, metric), study.report.scale.axis(metric)
    named = study.once(("shown", metric.key), lambda: study.report.shown(metric.key))
    written = by_setting(named, metric, lambda setting: study.setting_titles[setting_name(setting)])
    spread = what_varies(len(study.stored.study.seeds))
    measure = plain(axis) if metric.amount else metric.name
    st.caption(" ".join([f"**{measure}.**", metric.meaning, *_how_to_read(study, averages, metric), spread]))
    with st.container(gap=None):
        table(written, key=f"table-{name}")
        if notes:
            st.caption(plain(" ".join(notes)))
        with st.container(horizontal=True, horizontal_alignment="right"):
            download("CSV", f"{metric.key}.csv", lambda: to_csv(for_download(averages, metric)), quiet=True)
            title = f"{axis}. {spread}"
            download("LaTeX", f"{metric.key}.tex", lambda: to_latex(written, title, notes), quiet=True)


def _how_to_read(study: Snapshot, averages: list[Average], metric: Metric) -> Iterator[str]:
    maximise, is_share = study.report.data.maximise, not study.report.has_negative_best
    if is_share and metric in (RELATIVE_REGRET, NORMALIZED_REGRET):
        yield worked_example(averages, metric, maximise)
    if metric == RELATIVE_REGRET:
        if is_share:
            yield in_total(averages, _averages(study, NORMALIZED_REGRET), maximise)
        yield _TOTALS


def _scenarios(study: Snapshot, setting: str, metric: Metric) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(
            "What more scenarios buy, and what they cost",
            anchor=False,
            help="Sample average approximation (SAA) draws many possible futures and finds the decision that is "
            "best on average over them.",
        )
        timed = "Fastest solver"
        if study.done["highs_seconds"].notna().any():
            timed = st.segmented_control(
                "Timed with",
                list(_TIMES),
                default="Same solver",
                required=True,
                key="timed",
                bind="query-params",
                label_visibility="collapsed",
            )
    done = study.within(setting)
    st.caption(
        "A scenario is one possible future. Dashed lines are the methods that decide on one prediction. "
        + ("All are timed with HiGHS, a general-purpose solver. " if timed == "Same solver" else "")
        + (_ONE_COUNT if done["scenarios"].nunique() == 1 else "")
    )

    def drawing(key: str, title: str, **style: bool) -> dict:
        def draw() -> alt.LayerChart:
            points = scenario_points(study.averages(setting, key), study.averages(setting, "unproven"))
            return against_scenarios(points, study.colours, title, **style)

        return study.drawing(("scenarios", key), setting, draw)

    left, right = st.columns(2, gap="large")
    with left:
        chart(drawing(metric.key, study.report.scale.axis(metric), share=metric.share), "scenarios-regret")
    with right:
        chart(drawing(_TIMES[timed], "Time per decision (seconds)", log=True), "scenarios-runtime")
