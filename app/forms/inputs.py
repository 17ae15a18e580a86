"""Which columns to predict from, and which of a history's are known before deciding."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from app.forms import fields
from app.forms.draft import Form
from app.forms.guessing.upload import Upload
from app.forms.wording import KNOWN_AHEAD, LABELS
from app.text import plain
from core.data.roles import choose_inputs, followed_quantity, for_history, logs_treatments, target_columns
from core.errors import InputError, listing
from core.history.columns.roles import Role, guessed_roles, known_columns, usable_columns
from core.history.exports.reshape import reshaped
from core.options.validation import explained
from core.problems.template import Template
from core.rows.options import Data, Split
from core.rows.rows import Rows


def ask_inputs(form: Form, start: Mapping[str, Any], is_history: bool) -> dict[str, Any]:
    """Ask which columns to predict from, and return {"inputs": columns} or {"exclude": columns}.

    For a history, `inputs` still includes the columns that are known only afterwards: `ask_known_ahead` splits it.
    """
    way, chosen = st.columns([1, 2], vertical_alignment="bottom")
    name = way.selectbox(
        "Predict from",
        ["exclude", "inputs"],
        format_func=LABELS.__getitem__,
        help="The inputs. Use only what is known before the decision is made. "
        "The columns that name a decision or an item, and the outcomes, are left out.",
        **form.kept("predict_from", "inputs" if "inputs" in start else "exclude"),
    )
    label = fields.labelled(name, Data.model_fields[name])
    label |= {"label_visibility": "collapsed", "placeholder": "None"}
    with chosen:
        if name == "inputs":
            first = [*start.get(name, ()), *(start.get("past_inputs", ()) if is_history else ())]
            return {name: fields.columns(form, name, label, first)}
        kept = form.kept(name, start.get(name, []), among=form.columns)
        return {name: st.multiselect(options=form.columns, **label, **kept)}


def ask_known_ahead(
    form: Form, upload: Upload, data: Mapping[str, Any], split: Mapping[str, Any], template: Template
) -> dict[str, Any]:
    """Ask which of a history's changing columns are known before deciding, and return `data` with the answer.

    Those go into `inputs`, and other numeric ones into `past_inputs`. `data` is unchanged if there is nothing to ask,
    or if it names no inputs and the guess is accepted.
    """
    bound = [value for _, value in template if isinstance(value, str | tuple | dict)]
    key = "roles", repr((data, split, bound))
    roles = form.draft.once(key, lambda: _roles(upload, data, split, template))
    copied = form.draft.start.get("data", {})
    copied_ahead, copied_past = copied.get("inputs", ()), copied.get("past_inputs", ())
    columns = data.get("inputs", list(roles))
    changing = {one for one in roles if roles[one] not in ("constant", "calendar")}
    if not (asked := [one for one in columns if one in changing or one in copied_past]):
        return dict(data)
    guessed = [one for one in asked if roles.get(one) == "ahead"]
    start = [one for one in asked if one in (*guessed, *copied_ahead) and one not in copied_past]
    ahead, past = _ask_ahead(form, upload, asked, start)
    if "inputs" not in data and set(ahead) == set(guessed):
        return dict(data)  # a study that names no inputs leaves out those that would mislead
    inputs = [one for one in columns if one in ahead or one not in asked]
    return {**data, "exclude": [], "inputs": inputs, "past_inputs": past}


def likely_inputs(
    upload: Upload, data: Mapping[str, Any], split: Mapping[str, Any], template: Template
) -> Sequence[str] | None:
    """Return the columns that an unfinished study would predict from. None or empty if they cannot be told yet."""
    if "inputs" in data:
        return data["inputs"]
    if "history" in data:
        roles = _roles(upload, data, split, template)
        return [column for column in roles if roles[column] not in ("past", "unused")]
    try:
        with explained():
            options, parts = Data.model_validate(data), Split.model_validate(split)
            return choose_inputs(Rows.of(upload.features), options, parts, template, upload.features)
    except InputError:
        return None


def _ask_ahead(form: Form, upload: Upload, asked: list[str], start: list[str]) -> tuple[list[str], list[str]]:
    """Ask which of the `asked` columns are known before deciding.

    Return two lists: those, and the numeric ones among the rest, whose earlier values can still serve as inputs.
    """
    box = st.container(gap="xxsmall")
    ahead = box.pills(
        f"**{KNOWN_AHEAD}**",
        asked,
        selection_mode="multi",
        format_func=plain,
        help="A planned promotion or a weather forecast is known before, and the day's number of customers is "
        "not. To decide, you then give its values for the coming periods.\n\n"
        "In a study file: `inputs` and `past_inputs`",
        **form.kept("ahead", start, among=asked),
    )
    later = [one for one in asked if one not in ahead]
    past = [one for one in later if not (table := upload.table_with(one)) or table.look(one) == "number"]
    said = {
        "Known before: {}.": ahead,
        "Known afterwards, so only earlier values are used: {}.": past,
        "Known afterwards, and left out for holding no numbers: {}.": [
            one for one in later if one not in past
        ],
    }
    box.caption(plain(" ".join(text.format(listing(names)) for text, names in said.items() if names)))
    return ahead, past


def _roles(
    upload: Upload, data: Mapping[str, Any], split: Mapping[str, Any], template: Template
) -> dict[str, Role]:
    """Guess the `Role` of each input column of a history, such as "ahead" or "past", and return them by column.

    The result is empty while the history cannot be read.
    """
    try:
        with explained():
            options, parts = Data.model_validate(data), Split.model_validate(split)
        rows, options, template = reshaped(Rows.of(upload.features), options, for_history(template))
        columns = choose_inputs(rows, options, parts, template, upload.features)
        if options.inputs is None:
            columns = usable_columns(rows, options, columns)
        columns = list(filter(upload.features.find, columns))
        quantity = followed_quantity(template) if logs_treatments(template) else None
        awaited = quantity.awaited_columns if quantity else target_columns(template)
        roles = guessed_roles(rows, options, list(filter(rows.find, awaited)), columns)
    except InputError:
        return {}
    known = known_columns(rows, template, quantity)
    return {column: "constant" if column in known else role for column, role in roles.items()}
