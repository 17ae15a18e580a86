"""Putting a run into use under a name."""

import streamlit as st

from app import navigation
from app.awaiting import conclude_when_trained
from app.display import refusals
from app.session import store
from app.text import plain
from core.options.names import folded
from core.plans.plan_name import free_name
from db.plans.names import adopt, list_plans
from db.plans.retraining import refit_plan
from db.studies import StoredStudy, plans_using


def offer(stored: StoredStudy, run_id: int) -> None:
    """Show a name field and a button that puts a run into use as the plan of that name.

    The plan moves to the run's refit on all the rows once that is trained. The suggested name is free, and a taken
    one changes the button's label, so that nobody moves a plan by accident.
    """
    taken = {folded(plan.name) for plan in list_plans(store())}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Use it week after week, as the plan",
            free_name(stored.study.name, taken),
            help="A plan makes the decisions, records them, and shows over time whether they still work.",
            width=340,
        )
        label = "Move that plan to this run" if folded(name) in taken else "Put into use"
        clicked = st.button(label, icon=":material/rocket_launch:")
        links(stored)
    if clicked:
        with refusals():
            plan = adopt(store(), run_id, name)
            if not plan.run.refit_of:
                conclude_when_trained(store(), plan.name, refit_plan(store(), plan.name))
            navigation.go("plan", name=plan.name)


def links(stored: StoredStudy) -> None:
    for name in plans_using(store(), stored.id):
        navigation.link("plan", f"Open the plan “{plain(name)}”", ":material/arrow_forward:", name=name)
