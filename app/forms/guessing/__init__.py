"""First answers for the form: the template, the keys, the layout and the bindings that the files suggest."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from app.forms.guessing import bindings
from app.forms.guessing.names import (
    NEWCOMERS,
    PEOPLE,
    hinted,
    is_future,
    is_phone,
    is_revenue,
    treatments,
    words,
)
from app.forms.guessing.offers import several_arms
from app.forms.guessing.templates import USUAL_TEMPLATES, form_hints
from app.forms.guessing.upload import Upload
from core.options import File
from core.problems.binding import PerGroup
from core.problems.registry import TEMPLATES
from core.problems.template import Outline, Template
from core.rows.identifying_inputs import mostly_distinct
from core.tables import Table

FEW, FEW_DATED = 300, 1_000  # with fewer instances, a tenth is too small a test part, and folds are suggested
PER_GROUP = 12  # a list should have this many from its rarest group, so that it can meet the group's quota
FEWEST_LISTS = 55  # so that each of five folds has enough for an interval


def suggest_template(upload: Upload) -> str:
    """Return the name of the template to start from: the usual one for a trial, a history or other data.

    Unless the data is a trial, a template that fits the columns' names better wins.
    """
    is_history = upload.is_history and not _logs_treatments(upload)
    kind = "history" if is_history else _kind_of_trial(upload) or "other"
    usual = USUAL_TEMPLATES[kind]
    fits = {name: _fit(upload, template) for name, template in TEMPLATES.items()}
    schedules = {name: fits.pop(name) for name, template in TEMPLATES.items() if template.schedules}
    if upload.is_time_series and max(schedules.values()) > 0:
        return max(schedules, key=schedules.__getitem__)
    best = max(fits, key=fits.__getitem__)
    return best if kind in ("history", "other") and fits[best] > max(fits[usual], 0) else usual


def _logs_treatments(upload: Upload) -> bool:
    """Whether the items are people and a column is named like a treatment, so that dated rows may be a trial.

    In a history of sales, by contrast, a column of yes and no is an input.
    """
    if not hinted(upload.keys[1], (*NEWCOMERS, "id", "name")):
        return False
    trial = bindings.trial(upload, several_arms(upload))
    return trial is not None and bool(treatments([trial["treatment"]]))


def _kind_of_trial(upload: Upload) -> str | None:
    """Return "trial" if the data looks like a trial of one treatment, "arms" if of several, and otherwise None.

    A column of several arms that include a control wins over a column of yes and no, which wins over arms without
    one.
    """
    arms = several_arms(upload) or {}
    if "control" not in arms and bindings.trial(upload):
        return "trial"
    return "arms" if arms and bindings.trial(upload, arms) else None


def guess(upload: Upload, template: type[Template], outline: Outline | None = None) -> dict[str, Any]:
    """Guess the `data`, `split` and `problem` tables of a study. What the files do not suggest is left out.

    `outline` is that of the template's own file, such as a model, once it has been uploaded.
    """
    instance, item = upload.keys
    predicted = bindings.predicted(upload, template)
    first, outcomes = next(iter(predicted.values())), list(bindings.columns_in(predicted))
    across = upload.rows_per_instance == 1 and not template.parameters()[next(iter(predicted))].per_offer
    width = len(first) if isinstance(first, list) and across else 1
    size, count = max(width, upload.rows_per_instance), len(upload.longest) / upload.rows_per_instance
    data: dict[str, Any] = {**upload.names, "instance": instance, "item": item}
    split: dict[str, Any] = {"kind": "column", "column": upload.split_column} if upload.split_column else {}

    if upload.has_column_per_date:
        size, count = len(upload.features), len(upload.features.columns)
    elif upload.is_time_series:
        size, count = 24, count / 24
    elif not instance and width == 1:
        size = data["cohort_size"] = _cohort_size(upload.longest, template)
        count /= size
        people = [column for column in hinted(upload.longest.columns, PEOPLE) if len(words(column)) <= 2]
        if not item and people and upload.distinct(people[0]) > len(upload.longest) / 20:
            split["group"] = people[0]
    is_log = isinstance(first, dict) and bindings.outcome_comes_first(upload, first)
    if not (upload.split_column or is_log) and count < (FEW_DATED if upload.dated else FEW):
        split["kind"] = "folds"

    taken = {*instance, *item, *outcomes, *split.values(), *upload.receipts}
    free = [column for column in upload.features.columns if column not in taken]
    later = any(map(is_future, outcomes))
    data["exclude"] = [
        column for column in free if _identifies(upload.features, column) or (later and is_future(column))
    ]
    has_targets = isinstance(first, str | list) or upload.has_column_per_date or bindings.counts_rows(upload)
    if (
        upload.is_history
        and upload.targets is None
        and has_targets
        and not template.parameters()[next(iter(predicted))].several
    ):
        data["history"] = _history(upload, template)
        data["exclude"] += upload.receipts
        # A day's revenue is known only once the day is over, and it reveals the quantity sold.
        data["exclude"] += filter(is_revenue, free)
    if is_log:
        data["history"] = {}
    data = {key: value for key, value in data.items() if value or key == "history"}
    if template.same_items:
        data = without_lists(data)

    problem: dict[str, Any] = {"template": template.name, "predict": list(predicted)}
    problem |= {name: bound for name, bound in predicted.items() if bound}
    problem |= bindings.known(upload, template, predicted, taken, width, size)
    counts_people = problem.keys().isdisjoint(form_hints(template).uses_limit)
    if is_log and counts_people and (usual := bindings.usual_count(upload, first)):
        problem |= {
            name: usual for name, mark in template.parameters().items() if mark.limit and name in problem
        }
    problem |= bindings.pair(template, data.get("item", []), problem)
    if outline:
        problem |= bindings.named_in(outline, upload, has_items=bool(data.get("item")))
    return {"data": data, "split": split, "problem": problem}


def without_lists(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `data` table changed so that each row is a decision of its own, and not an item of one long list.

    The item's key then names the instance. A table with no `cohort_size` stays as it is.
    """
    if "cohort_size" not in data:
        return dict(data)
    rest = {key: data[key] for key in data if key not in ("cohort_size", "population", "item", "layout")}
    return rest | {"instance": data.get("item", [])}


def _history(upload: Upload, template: type[Template]) -> dict[str, str]:
    history = {"repeats": "count"} if bindings.counts_rows(upload) else {}
    if upload.is_time_series or (template.schedules and history):
        return history | {"horizon": "day"}
    return history | {"horizon": "week"} if template.schedules else history


def _fit(upload: Upload, template: type[Template]) -> int:
    """Score how well the names of the files and columns fit a template. Higher is better.

    Each parameter that the form asks for gains a point if a name suggests it. Otherwise it loses one, unless it is
    usually typed in.

    A file that would have to be uploaded too costs two points.
    """
    names = [name for table in upload.tables for name in (table.name, *table.columns)]
    required = {name for name, field in template.model_fields.items() if field.is_required()}
    # A targets file holds what is predicted, under any name.
    in_targets = template.model_fields["predict"].default if upload.targets else ()
    typed_in = form_hints(template).typed_in
    points = -2 * len(required & set(template.marked(File)))
    for name, mark in template.parameters().items():
        if name in (*required, *typed_in) and mark.per == "item":
            if hinted(names, mark.hints) and not mark.per_offer:
                points += 1
            elif name not in (*typed_in, *in_targets):
                points -= 1
    return points


def _cohort_size(table: Table, template: type[Template]) -> int:
    size = min(100, max(5, len(table) // 100))
    for groups in [mark.groups for mark in template.marked(PerGroup).values() if mark.quota]:
        for column in hinted(table.columns, template.parameters()[groups].hints)[:1]:
            rarest = pd.Series(table.text(column)).value_counts(normalize=True).min()
            size = max(size, min(round(PER_GROUP / rarest), 200, len(table) // FEWEST_LISTS))
    return size


def _identifies(table: Table, column: str) -> bool:
    """Whether a column holds text or phone numbers that differ on most rows, so that it is useless as an input."""
    is_label = table.look(column) == "text" or is_phone(column)
    return is_label and mostly_distinct(len(pd.unique(table.text(column))), len(table))
