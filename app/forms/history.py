"""The questions about a history: what is decided at once, and what its repeats, gaps and times mean."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import available_timezones

import streamlit as st

from app.forms import fields
from app.forms.draft import Form
from app.forms.panels import Panels
from app.forms.wording import CHOICES, LABELS, NEEDED, QUESTIONS, Controls
from app.text import plain
from core.data.dataset import Dataset
from core.errors import InputError
from core.options.validation import explained
from core.problems.template import Template
from core.rows.options import Data, History, Split

_FIELDS = History.model_fields
_ALONE = "period"  # the answer that leaves `horizon` out


def ask_history(
    form: Form, panels: Panels, start: Mapping[str, Any], schedules: bool
) -> dict[str, Any] | None:
    """Ask whether the rows are a history and how to read it. Return the `[data.history]` options, or None if not.

    `schedules` says that the template decides several periods at once, so that a horizon must be chosen.
    """
    if not st.toggle(
        LABELS["history"],
        help="Builds the inputs from earlier values, their recent means and the calendar. Nothing newer than the "
        "decision is ever used.",
        **form.kept("history", "history" in start),
    ):
        return None
    form, first, entered = form.within("history"), start.get("history", {}), {}
    if "horizon" in first:
        with panels.questions:
            entered["horizon"] = _ask_horizon(form, first["horizon"], schedules)
    for name in QUESTIONS:
        if name in form.draft.asked or first.get(name) not in (None, "refuse"):
            with panels.questions.container(gap="xxsmall"):
                entered[name] = _ask(form, name, first.get(name))
    with st.expander("Public holidays, and how far to look ahead and back"):
        rest = [name for name in _FIELDS if name not in entered]
        return fields.given(entered) | fields.options(form.within("more"), History, rest, first)


def made_targets(data: Mapping[str, Any]) -> str | None:
    """Return a sentence on where the values to predict come from, if rows are counted or there is a column per date.

    Otherwise it is None, and the user chooses their column.
    """
    if "history" in data and data.get("item") and not data.get("instance"):
        return "They are in the columns that are named by dates."
    return "Each row counts as one." if data.get("history", {}).get("repeats") == "count" else None


def look_for_questions(
    form: Form, data: Mapping[str, Any], split: Mapping[str, Any], template: Template
) -> None:
    """Try reading the history, and if that fails for want of an option in `QUESTIONS`, add its question to the form.

    So the user is asked, say, what a gap means before the launch. Without a history this does nothing.
    """

    def refusals() -> list[InputError]:
        try:
            with explained():
                Dataset.read(
                    form.draft.files, Data.model_validate(data), Split.model_validate(split), template
                )
        except InputError as error:
            return [error]
        return []

    if "history" in data and not form.draft.asked.issuperset(QUESTIONS):
        key = "history", repr(data), repr([getattr(template, name) for name in template.predict])
        form.draft.ask(form.draft.once(key, refusals), QUESTIONS)


def _ask_horizon(form: Form, start: str, schedules: bool) -> str | None:
    answers = CHOICES["horizon"] | ({} if schedules else {_ALONE: "No, each period by itself"})
    answer = st.radio(
        "**This is a time series. Is a whole day decided at once?**",
        list(answers),
        format_func=answers.__getitem__,
        horizontal=True,
        help=fields.labelled("horizon", _FIELDS["horizon"])["help"],
        **form.kept("horizon", start),
    )
    return None if answer == _ALONE else answer


def _ask(form: Form, name: str, start: str | None) -> str | None:
    prompt = form.draft.prompts.get(name)
    label: dict[str, Any] = fields.labelled(name, _FIELDS[name]) | {
        "label": f"**{plain(QUESTIONS[name])}**",
        "index": None,
    }
    if name in CHOICES:
        answer = st.radio(
            options=list(CHOICES[name]),
            format_func=CHOICES[name].__getitem__,
            horizontal=True,
            **label,
            **form.kept(name, start),
        )
    else:
        zones: dict[str, None] = dict.fromkeys([start or "UTC", "UTC", *sorted(available_timezones())])
        placeholder = "Type a city, such as Berlin"
        answer = st.selectbox(options=list(zones), placeholder=placeholder, **label, **form.kept(name, start))
    if prompt and answer is None:
        st.caption(f"{NEEDED} {plain(Controls().message(prompt))}")
    return answer
