"""The Decide page's trade-off: its curve on the study's test part, and the point to decide with."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from app.display import chart
from app.replaying import prepared_in_turn
from app.sections.job import Job
from app.snapshot import Snapshot
from app.text import plain
from core.runs.what_if import Seeds
from db.runs import read_policy


def ask_point(job: Job, study: Snapshot) -> Job:
    """Show a trade-off's curve, such as service against cost, and return the job with the value that is picked.

    The curve takes a replay of the test, so it is drawn only once the user switches it on. Until then, or if the
    problem has no trade-off or the value was typed in, the job is returned unchanged.
    """
    decided, population = job.decided(), job.stored.study.data.population
    trade_off = replace(decided.kind, template=job.template).trade_off()
    if trade_off is None or not st.toggle(trade_off.title, **job.form.kept("trade-off", False)):
        return job
    tested = job.run.refit_of or job.run.id  # a refit has learned from the test part

    def replay() -> pd.DataFrame:
        method = Seeds([read_policy(study.home, tested)], job.request.scenarios)
        with prepared_in_turn(study) as prepared:
            return trade_off.curve(prepared, job.run.setting, method)

    with st.container(border=True):
        with st.spinner("Replaying the test…"):
            curve = study.once(("trade-off", tested, job.request.scenarios), replay)
        values, typed, scale = list(curve.index), trade_off.is_set(job.request), study.report.scale
        value = st.select_slider(
            plain(trade_off.question(population)),
            values,
            format_func=trade_off.label,
            disabled=typed,
            **job.form.kept("point", trade_off.today, among=values),
        )
        st.markdown(plain(trade_off.sentence(curve, value, scale)))
        chart(trade_off.picture(curve, value, scale, population), "trade-off", save=False)
        follows = "the number that you typed above" if typed else "the point that you pick"
        st.caption(
            f"Measured on the study's test part, with the study's numbers. The decisions below follow {follows}."
        )
    if typed or value == trade_off.today:
        return job
    growth = len(decided.table) / decided.instances / population if population else 1.0
    return replace(job, request=trade_off.applied(job.request, value, growth))
