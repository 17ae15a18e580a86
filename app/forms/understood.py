"""The sentence that says what the form has understood, such as "Each week, choose 5 of 15 customers by…"."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from string import Formatter
from typing import Any

from app.forms.guessing.names import INSTANCES, ITEMS, NEWCOMERS, words
from app.forms.guessing.templates import form_hints
from app.forms.guessing.timing import step_of
from app.forms.guessing.upload import Upload
from app.forms.wording import choice_of
from app.text import plain
from core.problems.binding import is_number
from core.problems.shifts.roster import clock_time
from core.problems.template import Template

BLANK = "…"  # stands for what has not been entered yet
_MOST_NAMES = 5


def understood(
    upload: Upload, data: Mapping[str, Any], template: Template, inputs: Sequence[str] | None
) -> str:
    """Describe a study in one sentence of Markdown. The template may be incomplete, and `inputs` not yet known."""
    outcomes = _series([_outcome(getattr(template, name), data) for name in template.predict])
    sources = [*(["the past"] if "history" in data else []), *map(_column, inputs or ())]
    action = _action(template, _items(upload, data, template))
    return f"{_when(upload, data)}, {action} {outcomes}, predicted from {_series(sources)}."


def _when(upload: Upload, data: Mapping[str, Any]) -> str:
    if "cohort_size" in data:
        return "From each list"
    history, instance = data.get("history", {}), data.get("instance", [])
    if period := history.get("horizon") or history.get("period"):
        return f"Each {choice_of('period', period)}"
    if not instance:
        return "Each period" if "history" in data else "For each row"
    table = upload.table_with(instance[0])
    if len(instance) == 1 and table and (step := step_of(table, instance[0])):
        unit = choice_of("period", step[1])
        return f"Each {unit}" if step[0] == 1 else f"Every {step[0]} {unit}s"
    if len(instance) == 1 and instance[0].casefold() in INSTANCES:
        return f"Each {instance[0].casefold()}"
    return f"For each {_series(list(map(_column, instance)))}"


def _items(upload: Upload, data: Mapping[str, Any], template: Template) -> str:
    """Return a phrase for the items of one decision, such as "15 customers", or "the items" if uncounted."""
    instance, item = data.get("instance", []), data.get("item", [])
    nouns = [word for word in words(item[0]) if word in (*ITEMS, *NEWCOMERS)] if len(item) == 1 else []
    is_trial = any(isinstance(getattr(template, name), dict) for name in template.predict)
    unnamed = "person" if is_trial else "row" if "cohort_size" in data else "item"
    noun = next((word for word in nouns if word not in ("id", "name")), unnamed)
    about = ""
    if "cohort_size" in data:
        count = data.get("population") or data["cohort_size"]
    elif not all(map(upload.longest.find, [*instance, *item])):
        return "the items"
    elif "history" in data and item:
        count = upload.distinct(*item)
    elif (
        instance and "history" not in data and (rows := len(upload.longest) / upload.distinct(*instance)) > 1
    ):
        count, about = round(rows), "about " if rows % 1 else ""
    elif template.schedules or data.get("history", {}).get("horizon"):
        return "the periods"
    else:
        count = max(1, *(len(template.bound_columns(name)) for name in template.predict))
    plural = "people" if noun == "person" else f"{noun}s"
    return f"{about}{count:,} {noun if count == 1 else plural}"


def _action(template: Template, items: str) -> str:
    """Return a phrase for what is decided, such as "choose 5 of 15 customers by". The predicted outcome follows it.

    It is the first of the template's `FormHints.actions` whose values are all given, or else the last. A template
    with none gets its title.
    """
    hints = form_hints(template)
    if not hints.actions:
        return f"{plain(template.title[:1].lower() + template.title[1:])}, going by"
    values = defaultdict(lambda: BLANK, items=items)
    values |= {
        name: _value(getattr(template, name), name in hints.times) for name in template.model_fields_set
    }
    complete = (
        phrase
        for phrase in hints.actions
        if all(values[name] != BLANK for _, name, _, _ in Formatter().parse(phrase) if name)
    )
    return next(complete, hints.actions[-1]).format_map(values)


def _outcome(bound: Any, data: Mapping[str, Any]) -> str:
    if isinstance(bound, dict) and bound.keys() & {"treatment", "outcome"}:
        verb = "lowers" if bound.get("better") == "lower" else "raises"
        later = " afterwards" if "history" in data else ""
        return f"how much {_value(bound.get('treatment'))} {verb} {_value(bound.get('outcome'))}{later}"
    if bound is None and data.get("history", {}).get("repeats") == "count":
        return "the number of rows"
    if bound is None and "history" in data and not data.get("instance"):
        return "the numbers under the dates"
    return _value(bound)


def _value(value: Any, is_time: bool = False) -> str:
    if isinstance(value, tuple | list):
        return _series([_value(one, is_time) for one in value])
    if isinstance(value, str):
        return _column(value)
    if not is_number(value):
        return BLANK
    return clock_time(round(60 * value)) if is_time else f"{value:,.12g}"


def _column(name: str) -> str:
    return f"*{plain(name)}*"


def _series(parts: Sequence[str]) -> str:
    """Join phrases as "a, b and c". A long list ends in "and 3 more", and an empty one gives `BLANK`."""
    if len(parts) > _MOST_NAMES:
        parts = [*parts[: _MOST_NAMES - 1], f"{len(parts) - _MOST_NAMES + 1:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or BLANK
