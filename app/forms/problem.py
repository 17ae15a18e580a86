"""The questions about the decision: its template, and what its parameters are bound to."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from pydantic import ValidationError
from streamlit.delta_generator import DeltaGenerator

from app.display import refusals
from app.forms import fields
from app.forms.bindings import binding, per_group
from app.forms.draft import Form
from app.forms.guessing.templates import LEFTOVERS, form_hints
from app.forms.guessing.upload import Upload
from app.forms.offers import offers_to_ask, per_offer, with_columns_listed
from app.forms.panels import Panels
from app.forms.wording import LABELS, Controls
from app.text import counted, plain
from core.options import File
from core.problems.binding import PerGroup, is_number
from core.problems.registry import TEMPLATES
from core.problems.template import Outline, Template

_MOST_GROUPS = 500  # offered in a list. Any other can be typed in


def ask_leftovers(form: Form, panels: Panels, start: str) -> None:
    """If the template is newsvendor or inventory, ask whether leftovers keep, and switch to the one that fits.

    It sets the form's template, so call it before `ask_template`.
    """
    if form.value("template", start) not in LEFTOVERS:
        return
    answer = form.mirrored("leftovers", "template", start)
    with panels.control("problem", "leftovers"), fields.marked_if_guessed(form, "leftovers", start):
        st.selectbox(
            "Do leftovers keep?",
            list(LEFTOVERS),
            format_func=LEFTOVERS.__getitem__,
            help="If what is not sold can be sold later, an order must allow for the stock and the lead time.",
            **form.kept("leftovers", answer),
        )


def ask_template(form: Form, start: str) -> type[Template]:
    shown = TEMPLATES[form.value("template", start)]
    name = st.selectbox(
        "What kind of decision is it?",
        list(TEMPLATES),
        format_func=lambda name: TEMPLATES[name].title,
        help=f'{plain(shown.summary)}\n\nIn a study file: `template = "{shown.name}"`',
        **form.kept("template", start),
    )
    return TEMPLATES[name]


def ask_problem(
    form: Form,
    panels: Panels,
    upload: Upload,
    template: type[Template],
    start: Mapping[str, Any],
    per_rows: int | None,
    made_targets: str | None,
) -> dict[str, Any]:
    """Ask for a template's options, and return the `[problem]` table.

    `per_rows` is the number of rows that a limit is meant for, if the data is one long list. `made_targets`, if
    given, is a sentence to show instead of asking for the columns to predict.
    """
    predict = _ask_predicted(form, panels, template, start)
    entered: dict[str, Any] = {"template": template.name, "predict": predict}
    copied = as_entered(template, {**start, "predict": predict})
    start = with_columns_listed(start, copied)
    marks, hints = template.parameters(), form_hints(template)
    for name, field in template.model_fields.items():
        mark, first = marks.get(name), start.get(name)
        if name == "predict" or (mark and mark.calendar and name not in start):
            continue
        if name in hints.for_logs and not (form.is_history and isinstance(entered.get(predict[0]), dict)):
            continue
        in_front = _is_in_front(form, template, name, predict, start)
        place = partial(_place, panels, name, in_front)
        if made_targets and name in predict:
            place().markdown(f":small[{plain(field.title)}]  \n{made_targets}")
        elif mark and mark.per_offer and name not in predict:
            offers = offers_to_ask(
                form, upload, entered[predict[0]], start.get(predict[0]), copied.alternatives(name)
            )
            with place(wide=True):
                entered[name] = per_offer(form, name, field, mark, offers, first or {})
        elif mark:
            with panels.rules:
                entered[name] = binding(
                    form, panels, upload, template, name, first, predicted=name in predict, in_front=in_front
                )
        elif per := template.marked(PerGroup).get(name):
            with place():
                groups = _groups(form, upload, entered.get(per.groups))
                entered[name] = per_group(form, name, field, per, groups, first or {})
        elif name in hints.times:
            with place():
                label = fields.labelled(name, field) | {"placeholder": hints.times[name]}
                entered[name] = fields.numbers(form, name, label, first, times=True)
        else:
            with place(wide=name in template.marked(File)):
                entered[name] = fields.option(form, name, field, first)
                if name in template.marked(File):
                    with refusals(), Controls(template).naming():
                        _show_outline(form, read_outline(form, template))
        unit = f"For every {per_rows:,} rows." if mark and mark.limit and per_rows else hints.units.get(name)
        if unit:
            panels.controls.get(("problem", name), panels.rules).caption(unit)
    return fields.given(entered) | {"predict": predict}


def ask_sweep(
    form: Form, template: type[Template], problem: Mapping[str, Any], start: Mapping[str, list[float]]
) -> dict[str, list[Any]]:
    """Ask for one number to vary and its values to try. Return the `[sweep]` table, empty if none is chosen."""
    known, marks = template.model_fields, template.parameters()
    numeric = [
        name
        for name, field in known.items()
        if name not in problem["predict"]
        and (
            name in start
            or is_number(problem.get(name, field.default))
            or (name in marks and marks[name].limit and not marks[name].per_offer)
        )
    ]
    if not numeric:
        return {}
    first = next((name for name in start if name in numeric), None)
    with st.expander("Repeat the study for several values of one number", expanded=bool(start)), st.grid(2):
        name = st.selectbox(
            "Number to vary",
            numeric,
            index=None,
            format_func=lambda name: known[name].title or name,
            placeholder="None",
            help="Every method is trained and tested at each value. The manual calls this a sweep.",
            **form.kept("sweep", first, among=numeric),
        )
        label = {"label": LABELS["sweep"], "placeholder": "Such as 60, 120, 180"}
        with st.container():
            values = fields.numbers(form, "sweep values", label, start.get(first or ""))
    return {name: values} if name else {}


def read_outline(form: Form, template: type[Template]) -> Outline | None:
    """Return a summary of the file that a template takes, such as a model's variables. None until it is uploaded."""
    name = next(filter(None, (form.draft.names.get(form.slot(key)) for key in template.marked(File))), None)
    if name is None:
        return None
    return form.draft.once(("outline", template, name), lambda: template.outline(form.draft.files, name))


def as_entered(template: type[Template], problem: Mapping[str, Any]) -> Template:
    """Build the template from the options entered so far, skipping validation if they are incomplete or wrong.

    Missing required options are then None. Even such a template can say which methods apply.
    """
    entered = {key: value for key, value in problem.items() if key != "template"}
    try:
        return template.model_validate(entered)
    except ValidationError:
        required = [name for name, field in template.model_fields.items() if field.is_required()]
        held = {key: tuple(value) if isinstance(value, list) else value for key, value in entered.items()}
        predict = held["predict"] or template.model_fields["predict"].default
        values: dict[str, Any] = dict.fromkeys(required) | held | {"predict": predict}
        return template.model_construct(**values)


def _place(panels: Panels, name: str, in_front: bool, wide: bool = False) -> DeltaGenerator:
    return panels.control("problem", name, wide=wide) if in_front else panels.rules


def _ask_predicted(
    form: Form, panels: Panels, template: type[Template], start: Mapping[str, Any]
) -> list[str]:
    allowed = [name for name, mark in template.parameters().items() if mark.predictable]
    if len(allowed) == 1:
        return allowed
    field = template.model_fields["predict"]
    return panels.control("problem", "predict").pills(
        options=allowed,
        selection_mode="multi",
        format_func=lambda name: plain(template.model_fields[name].title or name),
        **fields.labelled("predict", field),
        **form.kept("predict", list(start.get("predict", field.default))),
    )


def _is_in_front(
    form: Form, template: type[Template], name: str, predict: list[str], start: Mapping[str, Any]
) -> bool:
    """Whether to show an option outside the collapsed part: it must be answered, or its value changes the problem."""
    field, hints = template.model_fields[name], form_hints(template)
    if field.is_required() or name in (
        *predict,
        *form.draft.asked,
        *hints.required,
        *hints.typed_in,
        *hints.for_logs,
    ):
        return True
    if name in hints.step_of and start.get(name) == 1:
        return False  # whole units, as the data has them
    marks = template.marked(PerGroup)
    if readers := [key for key in marks if marks[key].groups == name]:
        return any(_is_in_front(form, template, key, predict, start) for key in readers)
    usual = field.get_default(call_default_factory=True)
    if start.get(name, usual) != usual:
        return True
    if name in template.stakes:
        return as_entered(template, {"predict": predict}).corrects
    per = marks.get(name)
    return bool(per and per.quota and start.get(per.groups))


def _groups(form: Form, upload: Upload, bound: Any) -> list[str]:
    if isinstance(bound, str) and (table := upload.table_with(bound)):
        key = "group names", bound, repr(upload.dialect)
        return form.draft.once(key, lambda: sorted(filter(None, pd.unique(table.text(bound))[:_MOST_GROUPS])))
    return list(dict.fromkeys(bound)) if isinstance(bound, list) else []


def _show_outline(form: Form, outline: Outline | None) -> None:
    if outline is None:
        return
    for place, (noun, frame) in zip(st.columns(len(outline.tables)), outline.tables.items(), strict=True):
        place.caption(counted(len(frame), noun))
        place.dataframe(frame, hide_index=True, height=210, placeholder="")
    form.draft.asked.update(outline.missing)
    (st.info if outline.missing else st.caption)(plain(outline.note))
