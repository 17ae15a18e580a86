"""How a plan has done beside today's practice, and the upload of what happened."""

import streamlit as st

from app.charts.track_record import gain_so_far, side_by_side
from app.display import chart, csv_download, refusals, warnings
from app.forms.draft import Form
from app.forms.new_rows import ask_file, asking
from app.forms.wording import Controls
from app.session import store
from app.tables.track_record import SURENESS, figures, glance, record_table, scale_in_use
from app.text import plain
from core.errors import Notice, counted
from core.plans.reviewing import score
from core.plans.store import tracking_of
from core.plans.track_record import TrackRecord
from db.plans.store import open_plan
from db.studies import StoredStudy

_COLOURS: dict[str | None, str] = {"better": "green", "worse": "red"}
_ANY_LIST = "Find it from the rows"
_SOLD_OUT = "Where the plan sold out, a bar shows the least and the most that the gain can have been. "


def show_gain(record: TrackRecord, stored: StoredStudy, expected: str) -> None:
    """Show what the plan has gained and how sure that is, or until that is known, what is `expected`."""
    gain, scale = tracking_of(stored.study).mean_gain(record), scale_in_use(stored.study, stored.summary)
    st.caption("What the plan has gained so far")
    if record.follows_baseline:
        st.subheader("The same as today's practice", anchor=False)
        st.markdown(plain(record.sentence))
    elif said := glance(record, gain, scale, stored.summary.period or "list"):
        st.subheader(plain(said.figure), anchor=False)
        colour = _COLOURS.get(record.outcome, "orange")
        st.markdown(f":{colour}-badge[{SURENESS[record.outcome]}] {plain(said.sureness)}")
        st.caption(plain(said.against))
    else:
        st.subheader("Not known yet", anchor=False)
        for sentence in filter(None, [expected, record.sentence]):
            st.markdown(plain(sentence))
    if count := len(record.further_warnings):
        st.markdown(f":orange[:material/warning:] See {counted(count, 'warning')} under “Track record”.")


def show(form: Form, record: TrackRecord, stored: StoredStudy) -> None:
    if not record.lines:
        st.caption("Nothing is recorded yet. Once you have decided, upload what happened here.")
        return
    st.markdown(f"**{plain(record.sentence)}**")
    warnings(map(Controls().message, record.further_warnings))
    with st.container(horizontal=True, gap="medium"):
        for label, value in figures(record).items():
            st.metric(plain(label), value, width="content")
    if not (record.follows_baseline or (running := tracking_of(stored.study).running_gains(record)).empty):
        noun = stored.study.problem.display.objective_name(record.maximise)
        with st.grid(2, min_column_width=340):
            if record.best is not None:
                chart(side_by_side(running, record.baseline_name, noun), "record")
            if running["least"].notna().any():
                chart(gain_so_far(running, record.baseline_name), "gain")
        st.caption(
            "A dot is one decision's gain. "
            + (_SOLD_OUT if record.sold_out else "The line is the mean gain so far. ")
            + "Once there are enough outcomes, the band is a 95% interval of the mean gain."
        )
    table = record_table(record)
    st.dataframe(table[::-1], hide_index=True, height=min(38 + 35 * len(table), 320), placeholder="")
    csv_download(table, "track-record")
    with refusals():
        _ask_outcomes(form, stored, record)


def _ask_outcomes(form: Form, stored: StoredStudy, record: TrackRecord) -> None:
    meaning = (
        "The rows that were decided on, with their outcomes, in the study's form. The file is not stored."
    )
    rows = ask_file(form, "What happened", meaning)
    if stored.summary.period:
        st.caption("Each history that you record decisions from also scores the earlier ones.")
    if rows is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = None
        if not (stored.study.data.instance or stored.summary.period):
            names, upload = [line.instance for line in reversed(record.lines)], form.draft.file_ids.get("new")
            kept = form.kept(f"list {upload}", None, among=names)
            label = st.selectbox("For which list", names, None, placeholder=_ANY_LIST, width=260, **kept)
        clicked = st.button("Add to the record", type="primary", icon=":material/add_task:")
    if clicked:
        with asking(form, stored), st.spinner("Scoring…"):
            scored = score(
                open_plan(store(), record.plan), rows.files, rows.name, label=label, dialect=rows.dialect
            )
        form.draft.cache[Notice] = scored.warnings
        st.rerun()
    if Notice in form.draft.cache:
        st.success(plain(f"The record now has the outcomes in {rows.name}."), icon=":material/check:")
        warnings(
            Controls().message(warning)
            for warning in form.draft.cache[Notice]
            if warning not in record.warnings
        )
