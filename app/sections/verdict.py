"""The answer to the study's question, and the things to do with it."""

from collections.abc import Iterator, Mapping

import streamlit as st

from app import navigation
from app.display import chart
from app.sections import adopting
from app.snapshot import Snapshot
from app.text import plain
from core.charts.logs import overlap
from core.charts.verdict import differences, gains, one_per_method
from core.data.arrangement import Arrangement
from core.evaluation.formats import result_name
from core.evaluation.headline import headline
from core.evaluation.verdict import Verdict
from core.evaluation.verdict_text import TRY_FOLDS, WHY_FOLDS
from db.runs import best_trained

_HOW_JUDGED = (
    "Every method is tested on the same decisions, which none of them saw in training, and compared with the "
    "baseline: the study's first method. “Very likely” is a 95% interval. It allows for luck in training and for "
    "the number of methods tried. A method is better or worse only if its line stays clear of zero."
)
_TRY_FOLDS = f"{WHY_FOLDS} For that, copy the study, and under “More options” open “Testing”."


def show(study: Snapshot, setting: str) -> None:
    verdict = study.verdict(setting)
    frame = gains(one_per_method(verdict), study.names)
    statuses = study.results.loc[study.results["setting"] == setting, "status"]
    waiting = statuses.isin(("queued", "running")).any()
    if waiting and frame.empty:
        st.caption("The verdict appears here once the first method and one other have finished training.")
        return
    with st.container(border=True, key="verdict"):
        answer, evidence = st.columns(2, gap="large") if len(frame) else (st.container(), None)
        with answer:
            _answer(study, setting, verdict, waiting)
        if evidence:
            baseline, scale = study.names[verdict.baseline], study.report.scale
            drawing = study.drawing(
                "verdict", setting, lambda: differences(frame, baseline, study.colours, scale)
            )
            with evidence:
                chart(drawing, "verdict")
        with st.expander("Why, and how sure", type="compact"):
            _reasons(study, verdict)


def _answer(study: Snapshot, setting: str, verdict: Verdict, waiting: bool) -> None:
    said = headline(verdict, study.report.names(), study.report.scale)
    with st.container(gap=None):
        st.caption("**VERDICT SO FAR**" if waiting else "**VERDICT**")
        st.header(plain(said.result), anchor=False)
    st.markdown(
        f"**{plain(said.action)}**  \n{plain(said.certainty)}" if said.action else plain(said.certainty)
    )
    with st.container(horizontal=True):
        _next_steps(study, setting, verdict)
    if choice := verdict.decide_with:
        adopting.offer(study.stored, best_trained(study.home, choice.run))


def _reasons(study: Snapshot, verdict: Verdict) -> None:
    st.markdown(plain(verdict.sentence))
    if verdict.advice and verdict.decide_with:
        st.markdown(f"{plain(verdict.advice)} :gray-badge[run {verdict.decide_with.run}]")
    for note in (*verdict.notes, *_why_not_the_furthest(one_per_method(verdict), study.names)):
        st.caption(plain(_TRY_FOLDS if note == TRY_FOLDS else note))
    if (log := study.stored.summary.log) and log.is_uneven:
        chart(overlap(log), "overlap")
    st.caption(plain(" ".join(_how_to_read(study, verdict))))


def _how_to_read(study: Snapshot, verdict: Verdict) -> Iterator[str]:
    """Yield the sentences that explain the chart's decisions, amounts and lines."""
    data, scale = study.stored.study.data, study.report.scale
    yield f"There is one decision per {study.stored.summary.period or Arrangement.of(data).one_decision}."
    if scale.decisions != 1:
        yield f"The figures count {round(scale.decisions, 3):,.12g} decisions per {scale.period}."
    if not study.stored.study.brief.units:
        yield "Amounts are in the units of your data. You can name them, and choose the period, in the brief."
    if ranged := [one for one in verdict.comparisons if one.low != one.high]:
        yield f"Each line shows the range that very likely holds the true gain. {_HOW_JUDGED}"
    if any(one.gains[-1] is None for one in ranged):
        yield "A line can reach past all that there was to gain in this test, since other data may hold more."


def _why_not_the_furthest(verdict: Verdict, names: Mapping[str, str]) -> Iterator[str]:
    """Yield one sentence if a method did better on the test part than the recommended one, to explain why it lost."""
    better = [one for one in verdict.comparisons if one.outcome == "better"]
    if better and (won := verdict.recommended):
        ahead = min(better, key=lambda one: one.difference or 0.0)
        if (ahead.label, ahead.scenarios) != (won.label, won.scenarios):
            yield (
                f"“{result_name(names[ahead.label], ahead.scenarios)}” is further ahead in this test. The winner "
                "is picked on separate data, since picking it on the test would overstate its gain."
            )


def _next_steps(study: Snapshot, setting: str, verdict: Verdict) -> None:
    if verdict.recommended and st.button("Open the brief", type="primary", icon=":material/description:"):
        navigation.go("brief", study=study.stored.id, setting=study.settings.index(setting) or None)
    if (choice := verdict.decide_with) and st.button("Make decisions", icon=":material/checklist:"):
        navigation.go("decide", run=best_trained(study.home, choice.run), scenarios=choice.scenarios)
