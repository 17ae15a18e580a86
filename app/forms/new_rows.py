"""The Decide page's questions: which rows, and under which known numbers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

import streamlit as st

from app.forms import fields
from app.forms.bindings import per_group
from app.forms.draft import Form
from app.forms.wording import Controls
from app.text import plain, words
from core.decisions.request import DecisionRequest
from core.errors import InputError, listing
from core.examples.samples import sample_rows
from core.history.new_files import CHANGEABLE, lead
from core.options.validation import explained
from core.problems.binding import PerGroup, is_number
from core.problems.template import Template
from core.rows.options import History
from core.tables import Dialect, Files
from db.studies import StoredStudy
from db.uploads import Uploads

_READING = ("decimal", "date_order", "separator", "encoding")
_FURTHER = " To decide further ahead, copy the study and raise “Periods ahead”."


@dataclass(frozen=True)
class NewRows:
    files: Files
    name: str
    dialect: Dialect
    changes: Mapping[str, Any]  # how a history's gaps and repeats are read


def ask_rows(form: Form, stored: StoredStudy, offer_own: bool = True) -> NewRows | None:
    """Ask for a file of rows to decide on. Without one, a history with `offer_own` uses the study's own file.

    Otherwise return None, unless the user opts for the study's own rows or an example's sample rows.
    """
    data = stored.study.data
    label = "An up-to-date history" if data.history else "New rows"
    meaning = "The same columns as in the study." + ("" if data.history else " The outcomes are not needed.")
    meaning += _FURTHER if lead(data) == 1 else ""
    if rows := ask_file(form, label, meaning, gaps=data.history is not None):
        return rows
    own = NewRows(Uploads(stored.files.folder), data.features, data, {})
    if data.history and not offer_own:
        return own if st.toggle("Decide from the study's own history", **form.kept("own", False)) else None
    if data.history:
        st.caption("Until you upload a newer one, the study's own history is used.")
        return own
    keys = [*data.instance, *data.item]
    named = f" Each row is named by {listing(keys)}." if keys else ""
    st.caption(plain(f"The predictions are made from {listing(data.inputs or (), most=12)}.{named}"))
    if sample := form.draft.once("sample", lambda: sample_rows(stored.study)):
        wanted = st.toggle("Try it on the example's sample rows", **form.kept("sample", False))
        return NewRows(Files(contents=dict([sample])), sample[0], Dialect(), {}) if wanted else None
    wanted = offer_own and st.toggle("Try it on the study's own rows", **form.kept("own", False))
    return own if wanted else None


def ask_file(form: Form, label: str, meaning: str, gaps: bool = False) -> NewRows | None:
    """Ask for a file and how to read it. Return None until one is uploaded.

    `meaning` is the uploader's help. With `gaps`, also ask about a history's gaps and repeats.
    """
    if (name := fields.upload(form, "new", {"label": label, "help": meaning}, None)) is None:
        return None
    sheets = form.draft.once(("sheets", name), lambda: form.draft.files.sheets(name))
    sheet = (
        st.selectbox("Sheet", sheets, width=360, **form.kept("sheet", sheets[0], among=sheets))
        if len(sheets) > 1
        else None
    )
    with st.expander("Read the file another way", expanded=bool(form.draft.asked)):
        reading = fields.options(form, Dialect, _READING, {})
        changes = fields.options(form, History, CHANGEABLE, {}) if gaps else {}
    with Controls().naming(), explained("data"):
        return NewRows(form.draft.files, name, Dialect.model_validate(reading | {"sheet": sheet}), changes)


def ask_predictions(form: Form, request: DecisionRequest) -> DecisionRequest | None:
    """Ask for predictions that were made elsewhere. Return the request with them, or None until they are uploaded."""
    label = {
        "label": "Your predictions for these rows",
        "help": "In the same form as those that the study scored.",
    }
    if (name := fields.upload(form, "predictions", label, None)) is None:
        return None
    path = f"predictions/{name}"  # the rows may have the same name
    files = request.files.with_file(path, form.draft.files.read(name))
    return request.model_copy(update={"files": files, "predictions": path})


@contextmanager
def asking(form: Form, stored: StoredStudy) -> Iterator[None]:
    """Re-raise an InputError from the block with the page's labels in place of option names.

    If it names an option for reading the file, that option's control is revealed first.
    """
    try:
        yield
    except InputError as error:
        form.draft.ask([error], (*_READING, *CHANGEABLE))
        raise InputError(Controls(type(stored.study.problem)).message(error), code=error.code) from None


def ask_when(form: Form, stored: StoredStudy) -> tuple[int | None, datetime | None]:
    """Ask how many periods of a history to decide and from which date, and return (count, date).

    The count is None if only one period can be decided, and the date if it is left blank, which means the next
    period. Both are None without a history.
    """
    data = stored.study.data
    if not (most := lead(data)):
        return None, None
    day = st.date_input(
        "Another date",
        None,
        min_value=date(1900, 1, 1),
        max_value=date(2200, 1, 1),
        help="Left empty, the date after the history's end is decided. For an earlier one, later values are not used.",
        format="YYYY-MM-DD",
        width=160,
        **form.kept("date", None),
    )
    label = f"{words(str(stored.summary.period))}s ahead"
    count = (
        st.number_input(label, 1, most, width=160, **form.within(most).kept("ahead", most))
        if most > 1
        else None
    )
    return count, datetime.combine(day, time()) if day else None


def ask_numbers(form: Form, template: Template, population: int | None) -> dict[str, Any]:
    """Let the user change the problem's known numbers, such as the budget, and return those that were changed."""
    known = [name for name, value in template if is_number(value) and name != template.limit]
    entered = {name: _ask_number(form, template, name, population) for name in filter(None, [template.limit])}
    if known:
        with st.popover("Other numbers"):
            entered |= {name: _ask_number(form, template, name, None) for name in known}
    return fields.given(entered)


def ask_group_rules(form: Form, template: Template, groups: Sequence[str]) -> dict[str, Any]:
    """Let the user change the quotas and limits per group. Return the changed options, as {option: {group: number}}."""
    marks = {key: mark for key, mark in template.marked(PerGroup).items() if getattr(template, mark.groups)}
    if not marks:
        return {}
    with st.popover("Quotas" if any(mark.quota for mark in marks.values()) else "Limits per group"):
        entered = {
            key: per_group(form, key, type(template).model_fields[key], mark, groups, getattr(template, key))
            or {}
            for key, mark in marks.items()
        }
    return {key: table for key, table in entered.items() if table != getattr(template, key)}


def ask_left_out(form: Form, labels: Mapping[str, str]) -> list[str]:
    """Ask which items to leave out, and return their names. `labels` maps each name to the text to show.

    The answer is forgotten with the next upload, since an item's name may be just its row number.
    """
    upload = form.draft.file_ids.get(form.slot("new"), "")
    return st.multiselect(
        "Leave out",
        list(dict.fromkeys([*labels, *form.value(f"skip {upload}", [])])),
        format_func=lambda name: labels.get(name, name),
        accept_new_options=True,
        filter_mode="contains",  # or else typing one id and Enter leaves out everyone with a similar one
        select_all=False,
        placeholder="Choose, or type a name",
        help="The next in line take their places.",
        width=360,
        **form.kept(f"skip {upload}", []),
    )


def _ask_number(form: Form, template: Template, name: str, population: int | None) -> float | None:
    label = fields.labelled(name, type(template).model_fields[name])
    usual = f"{getattr(template, name):,.12g}"
    if population:
        label["label"] += ", for the whole file"
        usual += f" for every {population:,} rows"
    return fields.real(form, name, label | {"placeholder": usual, "width": 260}, None)
