"""A widget for any typed option. One that is left blank is left out of the study, and so takes its default."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo
from streamlit.runtime.uploaded_file_manager import UploadedFile

from app.forms.draft import Form
from app.forms.screen import screen
from app.forms.typed import NotANumber, as_hours, as_numbers, as_one_number, may_be_one_number
from app.forms.wording import GUESS, WHEN_BLANK, choice_of, label_of
from app.text import plain
from core.options import File, Options
from core.options.one_of import OneOf
from core.tables import ENDINGS


def options(
    form: Form, table: type[Options], names: Iterable[str], start: Mapping[str, Any]
) -> dict[str, Any]:
    """Show widgets side by side for these fields of an options class. Return the filled-in values by name."""
    grid, entered = st.grid(3, min_column_width=240), {}
    for name in names:
        with grid.container():
            entered[name] = option(form, name, table.model_fields[name], start.get(name))
    return given(entered)


def given(entered: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entered.items() if value is not None and value not in ("", [])}


def option(form: Form, name: str, field: FieldInfo, start: Any) -> Any:
    kinds, label = list(_kinds(field.annotation)), labelled(name, field)
    blank: dict[str, Any] = {"placeholder": placeholder(name, field)}
    if files := [mark for mark in field.metadata if isinstance(mark, File)]:
        file = upload(form, name, label, start, files[0].endings)
        if not file:
            st.caption(plain(field.description or ""))
        return file
    if marks := [mark for mark in field.metadata if isinstance(mark, OneOf)]:
        return _one_of(form, name, field, marks[0].choices(kinds[0]), start)
    if kinds == [bool] and field.default is None:  # left blank, it depends on the study
        return choice(form, name, label | blank, [True, False], start)
    if kinds == [bool]:
        ticked = st.checkbox(**label, **form.kept(name, bool(field.default if start is None else start)))
        return ticked if start is not None or ticked != field.default else None
    if all(get_origin(kind) is Literal for kind in kinds):
        choices = [choice for kind in kinds for choice in get_args(kind)]
        return choice(form, name, label | blank, choices, start)
    if kinds == [int]:
        return _number(form, name, label | blank, start, step=1)
    if set(kinds) <= {int, float}:
        return real(form, name, label | blank, start)
    if get_origin(kinds[0]) is tuple:
        entry = next(_kinds(get_args(kinds[0])[0]))
        if get_origin(entry) is Literal:
            return st.multiselect(options=get_args(entry), **label, **blank, **form.kept(name, start or []))
        if entry is str:
            return columns(form, name, label, start)
        return numbers(form, name, label | blank, start)
    return st.text_input(**label, **blank, **form.kept(name, start or ""))


def labelled(name: str, field: FieldInfo) -> dict[str, Any]:
    """Return a widget's `label` and `help` as keywords. The help ends with the option's name in a study file."""
    help_text = f"{plain(field.description or '')}\n\nIn a study file: `{name}`".strip()
    return {"label": plain(label_of(name, field)), "help": help_text}


def real(form: Form, name: str, label: Mapping[str, Any], start: float | None) -> int | float | None:
    value = _number(form, name, label, None if start is None else float(start), step=1.0, format="%g")
    return int(value) if value is not None and float(value).is_integer() else value


def choice(form: Form, name: str, label: Mapping[str, Any], choices: Iterable[Any], start: Any) -> Any:
    return st.selectbox(
        options=list(choices),
        index=None,
        format_func=partial(choice_of, name),
        **label,
        **form.kept(name, start),
    )


def listed(form: Form, name: str, label: Mapping[str, Any], start: Sequence[Any] | None) -> list[str]:
    text = st.text_input(**label, **form.kept(name, _joined(start or ())))
    return [entry.strip() for entry in next(csv.reader([text], skipinitialspace=True)) if entry.strip()]


def numbers(
    form: Form, name: str, label: Mapping[str, Any], start: Sequence[Any] | None, times: bool = False
) -> list[Any]:
    """Ask for a list of numbers in one text field, and return it. With `times`, 07:30 is read as 7.5 hours.

    An entry that is no number is pointed out, and returned as a `NotANumber` so that the launch refuses it.
    """
    text = st.text_input(**label, **form.kept(name, _joined(start or ())))
    entries = as_numbers(text)
    entries = list(map(as_hours, entries)) if times else entries
    if stray := [entry for entry in entries if isinstance(entry, str)]:
        noun, example = ("time", "07:00, 15:30") if times else ("number", "2, 0.5, 1500")
        fault = f"'{stray[0]}' is not a {noun}. Write the {noun}s like this: {example}."
        st.caption(f":red[{plain(fault)}]")
    elif may_be_one_number(text):
        st.caption(
            f":orange[Read as {len(entries)} numbers. Write a single one without a comma: 1500 or 2.5.]"
        )
    elif entries and not times and _joined(entries) != text.strip():
        st.caption(plain(f"Read as {_joined(entries)}."))
    return [NotANumber(entry) if isinstance(entry, str) else entry for entry in entries]


def columns(form: Form, name: str, label: Mapping[str, Any], start: str | Sequence[str] | None) -> list[str]:
    first = [start] if isinstance(start, str) else list(start or ())
    known = _with_columns(form, form.value(name, first))
    with marked_if_guessed(form, name, first):
        return st.multiselect(
            options=known, **{"placeholder": "Choose columns", **label}, **form.kept(name, first)
        )


def column(form: Form, name: str, field: FieldInfo, start: str | None) -> str | None:
    known, label = _with_columns(form, [form.value(name, start)]), labelled(name, field)
    with marked_if_guessed(form, name, start):
        return st.selectbox(
            options=known, index=None, placeholder="Choose a column", **label, **form.kept(name, start)
        )


def number_or_column(form: Form, name: str, label: Mapping[str, Any], start: float | str | None) -> Any:
    first = None if start is None else str(start)
    known = _with_columns(form, [form.value(name, first)])
    with marked_if_guessed(form, name, first):
        chosen = st.selectbox(
            options=known, index=None, accept_new_options=True, **label, **form.kept(name, first)
        )
    return chosen if chosen is None or chosen in form.columns else as_one_number(chosen)


def _with_columns(form: Form, chosen: Iterable[str | None]) -> list[str]:
    """Return the form's columns, then any `chosen` names that the files lack, so that the launch can refuse those."""
    return list(dict.fromkeys([*form.columns, *filter(None, chosen)]))


def upload(
    form: Form, name: str, label: Mapping[str, Any], start: str | None, endings: Sequence[str] = ()
) -> str | None:
    """Show a file uploader, and return the name of its file in `form.draft.files`, or None if it has none.

    The draft holds the file, since a hidden widget forgets its own.
    """
    draft, slot = form.draft, form.slot(name)
    draft.names.setdefault(slot, start)
    tag = f" upload of {label['label']}"
    if (key := screen().draw(draft.uploaders.get(slot), tag)) != draft.uploaders.get(slot):
        draft.uploaders[slot] = key
        draft.file_ids.pop(slot, None)  # a new widget is empty through nobody's choice

    left_name, left_content = screen().inherit(tag) or (None, None)
    if left_content is not None:
        draft.put(slot, left_name, left_content)
    elif left_name:
        st.warning(plain(f"The server has restarted, and it keeps no uploads. Upload {left_name} again."))

    def take() -> None:
        file = st.session_state.get(key)
        if isinstance(file, UploadedFile):
            if draft.file_ids.get(slot) != file.file_id:
                draft.put(slot, file.name, file.getvalue())
                draft.file_ids[slot] = file.file_id
        elif key in st.session_state and draft.file_ids.pop(slot, None) is not None:
            draft.put(slot, None)  # removed, or deleted by Streamlit since another is on its way

    take()  # the callback alone is not enough: it is lost if the next click interrupts its run
    shown = st.file_uploader(type=list(endings or ENDINGS), key=key, on_change=take, **label)
    if draft.names[slot] and not shown:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f":material/draft: Using **{plain(draft.names[slot])}**")
            st.button(
                "Remove",
                key=f"{key}.remove",
                type="tertiary",
                size="small",
                on_click=draft.put,
                args=(slot, None),
            )
    return draft.names[slot]


def _number(
    form: Form, name: str, label: Mapping[str, Any], start: float | None, **style: Any
) -> float | None:
    with marked_if_guessed(form, name, start):
        return st.number_input(value=None, **label, **style, **form.kept(name, start))


@contextmanager
def marked_if_guessed(form: Form, name: str, start: Any) -> Iterator[None]:
    """Note under the block's control that its value is a guess, until it is changed."""
    if not form.guessed:
        yield
        return
    with st.container(gap=None):
        yield
        if form.is_guess(name, start):
            st.caption(GUESS)


def _one_of(form: Form, name: str, field: FieldInfo, by_name: Mapping[str, Any], start: Any) -> Any:
    """Ask for a choice such as the predictor, and then for its own options. Return a dict of its `name` and those."""
    start = {"name": start} if isinstance(start, str) else start or {"name": field.default.name}
    chosen = st.selectbox(
        options=list(by_name),
        format_func=partial(choice_of, name),
        **labelled(name, field),
        **form.kept(name, start["name"]),
    )
    st.caption(plain(by_name[chosen].summary))
    own, inner = (start if chosen == start["name"] else {}), form.within(name, chosen)
    fields = by_name[chosen].model_fields
    return {"name": chosen} | given({key: option(inner, key, fields[key], own.get(key)) for key in fields})


def _kinds(annotation: Any) -> Iterator[Any]:
    """The types in a union, without None and without their constraints."""
    if get_origin(annotation) is Annotated:
        yield from _kinds(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _kinds(member)
    elif annotation is not NoneType:
        yield annotation


def placeholder(name: str, field: FieldInfo, no_default: str = "Automatic") -> str:
    if field.is_required():
        return "Required"
    default = field.get_default(call_default_factory=True)
    if default is None or default in ("", ()):
        return WHEN_BLANK.get(name, no_default)
    return f"{_joined(default) if isinstance(default, tuple) else choice_of(name, default)} (default)"


def _joined(values: Iterable[Any]) -> str:
    texts = map(str, values)
    return ", ".join(
        '"' + text.replace('"', '""') + '"' if {",", '"'} & set(text) else text for text in texts
    )
