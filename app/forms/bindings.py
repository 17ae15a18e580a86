"""Widgets that bind a template's parameter to numbers, to columns or to a trial."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from pydantic.fields import FieldInfo

from app.forms import fields
from app.forms.draft import Form
from app.forms.guessing.templates import form_hints
from app.forms.guessing.upload import Upload
from app.forms.panels import Panels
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
    panels: Panels,
    upload: Upload,
    template: type[Template],
    name: str,
    start: Any,
    *,
    predicted: bool,
    in_front: bool,
) -> Any:
    """Ask for one parameter of the problem, and return it as a study file gives it: numbers, names, columns or a trial.

    A menu chooses among those ways. With `in_front`, the value is asked in the form's visible part, and only that
    menu goes into the collapsed options.
    """
    field, mark, hints = template.model_fields[name], template.parameters()[name], form_hints(template)
    ways = _ways(mark, predicted, isinstance(start, dict) or name in hints.from_trial)
    first = _way_of(start if start is not None else field.default, mark, form.columns)
    first, start = (first, start) if first in ways else (ways[0], None)
    beside, way_place = (None, panels.ways) if in_front else st.columns([3, 1], vertical_alignment="bottom")
    way = way_place.selectbox(
        f"{plain(field.title)}: given as",
        ways,
        label_visibility="visible" if in_front else "collapsed",
        disabled=len(ways) == 1,
        **form.within(predicted).kept(f"{name}.way", first),
    )
    form, start, label = form.within(way), start if way == first else None, fields.labelled(name, field)
    if way == TRIAL:
        return ask_trial(form.within(name), panels, upload, name, start or {})
    if way == NUMBER:
        label["placeholder"] = (
            "Required" if name in hints.required else fields.placeholder(name, field, no_default="None")
        )
    with beside or panels.control("problem", name):
        return _ask_value(form, name, label, mark, way, start)


def _ask_value(form: Form, name: str, label: dict[str, Any], mark: Parameter, way: str, start: Any) -> Any:
    if way == NUMBER:
        return fields.real(form, name, label, start)
    if way == COLUMNS:
        chosen = fields.columns(form, name, label, start)
        return chosen[0] if len(chosen) == 1 and not mark.several else chosen
    start = start if start is None or isinstance(start, list) else [start]
    if way == NUMBERS:
        return fields.numbers(form, name, label | {"placeholder": "Such as 3, 5, 2"}, start)
    blank = "Separate them with commas" if mark.per == "item" else "Its name"
    entries = fields.listed(form, name, label | {"placeholder": blank}, start)
    # A copied study keeps a name that is a number, such as the node 0, as a number.
    names = start if start and entries == list(map(str, start)) else entries
    return names[0] if len(names) == 1 else names


def per_group(
    form: Form, name: str, field: FieldInfo, mark: PerGroup, groups: Sequence[str], start: Mapping[str, float]
) -> dict[str, float] | None:
    """Ask for a number, such as a quota, for groups that the user picks. Return them by group, or None if none."""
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
    """Return the ways in which a parameter can be given, such as a number or columns, with the usual one first."""
    if predicted:
        return [COLUMNS, TRIAL] if trial else [COLUMNS]
    if mark.text:
        return [COLUMNS, NAMES] if mark.per == "item" else [NAMES, COLUMNS]
    if mark.several or mark.hindsight or (mark.whole and mark.most == 1):
        return [COLUMNS, NUMBER, NUMBERS]
    return [NUMBER, COLUMNS, NUMBERS] if mark.per == "item" else [NUMBER, COLUMNS]


def _way_of(bound: Any, mark: Parameter, columns: Sequence[str]) -> str | None:
    """Return the way in which a value gives its parameter: `NUMBER`, `NUMBERS`, `NAMES`, `COLUMNS` or `TRIAL`.

    It is None for any other value, such as a missing one.
    """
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
