"""Widgets that bind a template's parameter to numbers, to columns or to a trial."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from pydantic.fields import FieldInfo

from app.forms import fields
from app.forms.draft import Form
from app.forms.guessing.templates import form_hints
from app.forms.guessing.upload import Upload
from app.forms.trial import ask_trial
from app.text import plain
from core.options.names import folded
from core.problems.binding import Parameter, PerGroup
from core.problems.template import Template

NUMBER, COLUMNS, NUMBERS, NAMES, TRIAL = (
    "One number",
    "From columns",
    "A number per item",
    "Typed in",
    "From a trial",
)


def binding(
    form: Form,
    upload: Upload,
    template: type[Template],
    name: str,
    predicted: bool,
    start: Any,
    per_rows: int | None,
) -> Any:
    """Ask how one parameter is given, and return what it is bound to."""
    field, mark = template.model_fields[name], template.parameters()[name]
    ways = _ways(mark, predicted, isinstance(start, dict) or name in form_hints(template).from_trial)
    first = _way_of(start if start is not None else field.default, mark, form.columns)
    first, start = (first, start) if first in ways else (ways[0], None)
    value_place, way_place = st.columns([3, 1], vertical_alignment="bottom")
    way = way_place.selectbox(
        f"{plain(field.title)}: given as",
        ways,
        label_visibility="collapsed",
        disabled=len(ways) == 1,
        **form.within(predicted).kept(f"{name}.way", first),
    )
    form, start, label = form.within(way), start if way == first else None, fields.labelled(name, field)
    if predicted:
        label["label"] += " :primary-badge[to be predicted]"
    elif mark.limit and per_rows:
        label["label"] += f" :orange-badge[for every {per_rows:,} rows]"
    with value_place:
        if way == TRIAL:
            st.markdown(label["label"], help=label["help"])
        elif way == NUMBER:
            blank = fields.placeholder(name, field, no_default="None")
            return fields.real(form, name, label | {"placeholder": blank}, start)
        elif way == COLUMNS:
            chosen = fields.columns(form, name, label, start)
            return chosen[0] if len(chosen) == 1 and not mark.several else chosen
        else:
            start = start if start is None or isinstance(start, list) else [start]
            label["placeholder"] = "Separate them with commas" if mark.per == "item" else "Its name"
            if way == NUMBERS:
                return fields.numbers(form, name, label | {"placeholder": "Such as 3, 5, 2"}, start)
            entries = fields.listed(form, name, label, start)
            # A copied study keeps a name that is a number, such as the node 0, as a number.
            names = start if start and entries == list(map(str, start)) else entries
            return names[0] if len(names) == 1 else names
    return ask_trial(form.within(name), upload, start or {})


def per_group(
    form: Form, name: str, field: FieldInfo, mark: PerGroup, groups: Sequence[str], start: Mapping[str, float]
) -> dict[str, float] | None:
    """Ask for a number for some of the groups, such as their quotas."""
    chosen = st.multiselect(
        options=list(dict.fromkeys([*groups, *start, *form.value(name, [])])),
        accept_new_options=True,
        placeholder="Choose groups",
        **fields.labelled(name, field),
        **form.kept(name, list(start)),
    )
    if not chosen:
        return None
    example = "Such as 0.4 for 40%" if mark.quota else None
    with st.grid(4, min_column_width=180):
        numbers = {
            group: fields.real(
                form.within(name), group, {"label": plain(group), "placeholder": example}, start.get(group)
            )
            for group in chosen
        }
    return fields.given(numbers) or None


def _ways(mark: Parameter, predicted: bool, trial: bool) -> list[str]:
    """The ways in which a parameter can be given, with the usual one first."""
    if predicted:
        return [COLUMNS, TRIAL] if trial else [COLUMNS]
    if mark.text:
        return [COLUMNS, NAMES] if mark.per == "item" else [NAMES, COLUMNS]
    if mark.several or mark.hindsight or (mark.whole and mark.most == 1):
        return [COLUMNS, NUMBER, NUMBERS]
    return [NUMBER, COLUMNS, NUMBERS] if mark.per == "item" else [NUMBER, COLUMNS]


def _way_of(bound: Any, mark: Parameter, columns: Sequence[str]) -> str | None:
    """The way in which a value from a guess or a copied study is given."""
    if isinstance(bound, dict):
        return TRIAL
    entries = bound if isinstance(bound, list) else [bound]
    if not isinstance(entries[0], str | int | float):
        return None
    if mark.text:
        known = set(map(folded, columns))
        return (
            COLUMNS if all(isinstance(entry, str) and folded(entry) in known for entry in entries) else NAMES
        )
    return COLUMNS if isinstance(entries[0], str) else NUMBERS if isinstance(bound, list) else NUMBER
