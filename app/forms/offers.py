"""Widgets for a template with several offers, whose names follow from the trial or the columns that were chosen."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import streamlit as st
from pydantic.fields import FieldInfo

from app.forms import fields
from app.forms.draft import Form
from app.forms.guessing.offers import offers_of
from app.forms.guessing.upload import Upload
from app.text import plain
from core.data.targets.arms import arm_key
from core.errors import InputError
from core.problems.binding import Parameter
from core.problems.template import Template, predicted_alternatives


def with_columns_listed(start: Mapping[str, Any], copied: Template) -> dict[str, Any]:
    """Return the `[problem]` options `start`, with each predicted parameter's {offer: column} as a list of columns.

    That is how the form shows it. `copied` is the template built from `start`.
    """
    tables = [name for name in copied.predict if isinstance(start.get(name), dict)]
    with suppress(InputError):  # a guess may still lack some offers' costs
        return {
            **start,
            **{name: list(columns) for name in tables if (columns := copied.bound_columns(name))},
        }
    return dict(start)


def offers_to_ask(form: Form, upload: Upload, bound: Any, start: Any, copied: Sequence[str]) -> Sequence[str]:
    """Return the names of the offers to ask about: those that the chosen trial or columns suggest.

    A copied study keeps its own names and their order, as long as they still fit.
    """
    if not isinstance(bound, dict) and bound == start and len(copied) == len(bound or ()):
        return copied
    found = form.draft.once(
        ("offer names", repr(bound), repr(upload.dialect)), lambda: offers_of(upload, bound)
    )
    return copied if set(map(arm_key, copied)) == set(map(arm_key, found)) else found


def offer_options(template: Template) -> list[str]:
    """Return the further options to ask for the `rule` method: ["offer"] if the problem has offers, and else none."""
    return ["offer"] if predicted_alternatives(template) else []


def per_offer(
    form: Form, name: str, field: FieldInfo, mark: Parameter, offers: Sequence[str], start: Mapping[str, Any]
) -> dict[str, Any] | None:
    """Ask for a parameter's value for each offer: a number, or a column if it can differ between people.

    Return the values by offer. It is None while there are no offers, or if an optional parameter is left blank.
    """
    label, form = fields.labelled(name, field), form.within(name)
    st.markdown(label["label"], help=label["help"])
    if not offers:
        st.caption("The offers appear here once you have chosen a trial's control, or a column for each.")
        return None
    first, entered = {arm_key(offer): value for offer, value in start.items()}, dict[str, Any]()
    with st.grid(4, min_column_width=180):
        for offer in offers:
            own, given = {"label": plain(offer)}, first.get(arm_key(offer))
            if mark.per == "item":
                own["placeholder"] = "A number or a column"
                entered[offer] = fields.number_or_column(form, offer, own, given)
            else:
                entered[offer] = fields.real(form, offer, own | {"placeholder": "No limit"}, given)
    return entered if field.is_required() else fields.given(entered) or None
