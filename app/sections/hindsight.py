"""One test instance: a method's decision beside the best in hindsight."""

import pandas as pd
import streamlit as st

from app.display import chart, csv_download
from app.replaying import one_decision, tested_instances
from app.sections import stock_trace
from app.sections.glossary import TERMS
from app.sections.method_choice import choose_method
from app.snapshot import Snapshot
from app.tables.headings import readable
from core.charts.style import specification
from core.decisions.kinds.registry import kind_of
from core.evaluation.formats import number
from core.problems.binding import is_number
from core.study.schema import Study
from db.results import read_outcomes

_OFFERED = 2_000


def show(study: Snapshot, setting: str) -> None:
    if study.within(setting).empty:
        st.caption("This appears when the first run has finished.")
        return
    if (kind := kind_of(study.stored.study.problem)).takes_stock:  # one period alone says little
        stock_trace.show(study, setting, kind)
        return
    with st.spinner("Reading the data"):
        names = study.once("instances", lambda: tested_instances(study)[:_OFFERED])
    left, right = st.columns(2)
    with left:
        method, label, run, scenarios = choose_method(study, setting)
    instance = right.selectbox(
        "Decision", names, key="decision", bind="query-params", help="One of the decisions kept for testing."
    )
    if note := _why_not_all(study, len(names)):
        st.caption(note)
    with st.spinner("Making the decision again"):
        replayed = study.once(
            ("decision", run, scenarios, instance), lambda: one_decision(study, run, scenarios, instance)
        )

    frame, periods, display = replayed.items, replayed.periods, study.stored.study.problem.display
    if not study.report.scoring.has_regret:
        st.caption(study.report.scoring.why_no_regret)
    elif outcomes := read_outcomes(study.home, run, scenarios):
        outcome = outcomes.frame().set_index("instance").loc[instance]
        noun = display.objective_name(study.stored.summary.maximise)
        corrected = ", once corrected" if outcome["corrected"] else ""
        figures = {
            key: number(outcome[key], 4, trailing_zeros=False) for key in ("achieved", "best", "regret")
        }
        with st.grid(3, border=True):
            st.metric(f"{noun} of this decision{corrected}", figures["achieved"])
            st.metric(f"{noun} of the best in hindsight", figures["best"], help=TERMS["Best in hindsight"])
            st.metric("Shortfall (regret)", figures["regret"])
    if overlap := replayed.kind.overlap(frame):
        st.markdown(overlap)
    title = ", ".join(filter(None, (method, instance, study.setting_titles[setting])))
    if (picture := replayed.picture(study.colours[study.names[label]])) is not None:
        chart(specification(picture, title), "decision")
    if display.amounts:
        st.caption(f"{display.decision}: this method's beside the best in hindsight.")
    _table(frame, study.stored.study, in_order=periods is not None)
    csv_download(frame, "decision")
    if periods is not None and "decision" not in periods:
        _table(periods, study.stored.study, in_order=True)
        csv_download(periods, "periods")


def _why_not_all(study: Snapshot, offered: int) -> str | None:
    folds, tested = study.stored.summary.folds, study.stored.summary.instances.test
    if offered == tested:
        return None
    said = [f"You can look at {offered:,} of the {tested:,} tested decisions."]
    if folds > 1:
        said.append(
            f"They were tested in {folds} blocks (folds), and each method was trained anew for each block. "
            "Only the last training is kept, so only the last block's decisions can be made again."
        )
    if offered == _OFFERED:
        said.append(f"The list stops at {_OFFERED:,}.")
    return " ".join(said)


def _table(frame: pd.DataFrame, study: Study, in_order: bool) -> None:
    """Show the items of one decision as a table, without calendar columns and parameters that are one fixed number.

    Unless `in_order`, the items that the method or hindsight chose come first.
    """
    if not in_order:
        taken = frame["decision"].ne(0) * 2 + frame["best"].ne(0)
        frame = frame.loc[taken.sort_values(ascending=False, kind="stable").index]
    shared = [
        name
        for name, mark in study.problem.parameters().items()
        if mark.calendar or is_number(getattr(study.problem, name))
    ]
    shown = readable(
        frame.drop(columns=shared, errors="ignore"), study, decision="This method", best="Best in hindsight"
    )
    st.dataframe(shown, hide_index=True, height=min(38 + 35 * len(frame), 320))
