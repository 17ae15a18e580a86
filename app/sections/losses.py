"""Where the money is lost: one method's regret by item, group, weekday and hour, and its worst decisions."""

import streamlit as st

from app.charts.losses import MOST_BARS, lost_by
from app.display import chart, csv_download, table
from app.replaying import losses
from app.sections.method_choice import choose_method
from app.snapshot import Snapshot
from app.tables.results import worst_decisions
from core.charts.style import specification


def show(study: Snapshot, setting: str) -> None:
    if study.within(setting).empty:
        st.caption("This appears when the first run has finished.")
        return
    if not study.report.scoring.has_regret:
        st.caption(f"There is no regret to break down. {study.report.scoring.why_no_regret}")
        return
    st.subheader("Where the money is lost", anchor=False)
    with st.container(width=540):
        _, label, run, scenarios = choose_method(study, setting)
    with st.spinner("Making the decisions again"):
        found = study.once(("losses", run, scenarios), lambda: losses(study, run, scenarios))
    if found.worst.empty:
        st.caption("Nothing is lost: every test decision was as good as the best in hindsight.")
        return
    said = ["The loss is the regret: how far the test decisions fell short of the best in hindsight."]
    if not found.has_items:
        said.append("Here it is no sum over the items, so it cannot be shared out among them.")
    elif study.stored.summary.folds > 1:
        said.append("Items and groups come from the last fold.")
    if any((one["regret"] < 0).any() for one in found.by.values()):
        said.append("A bar below 0 did better than in the best decisions, at the cost of the others.")
    st.caption(" ".join(said))
    grid = st.grid(2, min_column_width=320, gap="large")
    for key, totals in found.by.items():
        with grid.container():
            first = f", the first {MOST_BARS} of {len(totals):,}" * (len(totals) > MOST_BARS)
            drawing = lost_by(totals, study.colours[study.names[label]], study.report.scale)
            chart(specification(drawing, f"By {key}{first}"), f"lost-by-{key}")
            csv_download(totals, f"lost-by-{key}")
    st.subheader("The worst decisions", anchor=False)
    noun = study.stored.study.problem.display.objective_name(study.stored.summary.maximise)
    table(worst_decisions(found.worst, noun), key="worst")
    csv_download(found.worst, "worst-decisions")
