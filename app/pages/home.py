"""What the product does, examples that run with one click, and the plans, studies and suites so far."""

from collections.abc import Sequence

import streamlit as st

from app import navigation
from app.charts.two_people import CLOSE, MOST, PEOPLE, ROUGH, TRUTH, Model, conclusion, picture
from app.display import chart, refusals
from app.launching import launch_example
from app.sections import study_list
from app.session import store
from app.text import moment, plain
from core.errors import counted
from core.examples.registry import EXAMPLES
from db.plans.names import Plan, list_plans
from db.studies import has_studies
from db.suites import StoredSuite, latest_suites

FEATURED = (next(iter(EXAMPLES)), "restaurant", "shifts")  # a call list, orders and a schedule
NEWEST_SUITES = 4  # the Compare page lists the others


def show() -> None:
    st.title("Which model makes the best decisions?", anchor=False)
    st.markdown(
        "You predict something unknown, such as demand or who would benefit, and then decide on the prediction. "
        "dflboard trains a prediction model in several ways, shows which gives the best decisions on your own "
        "data and how sure that is, and then makes the decisions.",
        width=780,
    )
    if st.button("Start with your own data", type="primary", icon=":material/upload:"):
        navigation.go("new")

    with st.container():
        if plans := list_plans(store()):
            _heading("Plans")
            with st.container(border=True, gap="xsmall", key="plans"):
                for plan in plans:
                    _plan(plan)
    with st.container():
        if has_studies(store()):
            _heading("Studies")
            study_list.show(store())
    with st.container():
        if suites := latest_suites(store(), NEWEST_SUITES, st.session_state.get("search", "")):
            _heading("Suites")
            with st.container(border=True, gap="xsmall", key="suites"):
                for suite in suites:
                    _suite(suite)

    _heading("Try an example")
    _examples(FEATURED)
    more = st.expander(
        "More examples, with test problems from research papers", type="compact", on_change="rerun"
    )
    if more.open:
        with more:
            _examples([name for name in EXAMPLES if name not in FEATURED])
    _heading("Why the most accurate model can lose")
    _two_people()


def _heading(text: str) -> None:
    st.space("small")
    st.header(text, anchor=False)


def _plan(plan: Plan) -> None:
    name, study, record = st.columns([4, 5, 3], vertical_alignment="center")
    with name:
        navigation.link("plan", f":primary[**{plain(plan.name)}**]", name=plan.name)
    in_use = next(one for one in plan.runs if one.run.id == plan.run.id)
    study.caption(plain(f"Run {plan.run.id} of {in_use.study_name}"))
    record.caption(f"{counted(plan.instances, 'decision')} recorded", text_alignment="right")


def _suite(suite: StoredSuite) -> None:
    name, size, status = st.columns([4, 5, 3], vertical_alignment="center")
    with name:
        navigation.link("compare", f":primary[**{plain(suite.name)}**]", suite=suite.id)
    made = moment(suite.created, st.context.timezone_offset)
    size.caption(
        plain(" · ".join(filter(None, (counted(len(suite.studies), "study", "studies"), made, suite.owner))))
    )
    status.markdown(study_list.badge(suite.counts), text_alignment="right")


def _examples(names: Sequence[str]) -> None:
    grid = st.grid(3, min_column_width=260, border=True)
    for name in names:
        example = EXAMPLES[name]
        with grid.container(height="stretch"):
            st.markdown(f"**{plain(example.title)}**", help=plain(example.credit))
            st.caption(plain(example.summary))
            st.space("stretch")
            if not example.available:
                st.caption(f"Its data needs `pip install {example.package}`.")
            elif st.button("Run this example", key=f"example-{name}", icon=":material/play_arrow:"):
                with refusals(), st.spinner("Preparing the data"):
                    navigation.go("study", id=launch_example(store(), example))


@st.fragment
def _two_people() -> None:
    st.markdown(
        f"You can call only one of two people. A call would help A by {TRUTH[0]:g} points and B by {TRUTH[1]:g}, "
        "but you do not know that, so you call whoever your model ranks higher. Move your model's predictions.",
        width=780,
    )
    rough, yours, controls = st.columns(3, gap="large")
    with controls:
        first, second = (
            st.slider(f"Your prediction for {person}", 0.0, MOST, start, 0.1, format="%.1f")
            for person, start in zip(PEOPLE, CLOSE.predictions, strict=True)
        )
        st.info(conclusion(model := Model((first, second))))
    for column, name, shown in ((rough, "A rough model", ROUGH), (yours, "Your model", model)):
        with column:
            badge = ":blue-badge[right choice]" if shown.right else ":orange-badge[wrong choice]"
            st.markdown(f"**{name}** {badge}")
            chart(picture(shown), name.replace(" ", "-"), save=False)
            st.caption(
                f"Off by {shown.error:.1f} on average. Calls {PEOPLE[shown.called]} and gains {shown.benefit:g}."
            )
