"""Guesses which columns hold a template's parameters."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from app.forms.guessing.names import (
    CONTACTS,
    COUNTS,
    HARMS,
    OUTCOMES,
    TARGETS,
    hinted,
    is_future,
    is_price,
    misspelt,
    named_after,
    numbered,
    siblings,
    treatments,
    words,
)
from app.forms.guessing.offers import columns_by_offer, offers_of, several_arms
from app.forms.guessing.templates import form_hints
from app.forms.guessing.upload import Upload
from core.arrays import Floats
from core.data.targets.arms import UNTREATED
from core.errors import InputError
from core.problems.template import Outline, Template
from core.rows.keys import folded
from core.tables import Table


def predicted(upload: Upload, template: type[Template]) -> dict[str, Any]:
    """Guess which parameters to predict, and return by name what holds each: a column, a list of them, or a trial.

    It is None where no named column does, as when rows are counted or there is a column per date.
    """
    instance, item = upload.keys
    marks, candidates = template.parameters(), upload.possible_targets(*instance, *item, *upload.receipts)
    usual = template.model_fields["predict"].default[0]
    if upload.has_column_per_date or counts_rows(upload):
        return {usual: None}
    if usual in form_hints(template).from_trial and (
        found_trial := trial(upload, several_arms(upload) if marks[usual].per_offer else None)
    ):
        return {usual: found_trial}
    several = (upload.rows_per_instance == 1 and not item) or marks[usual].several
    if upload.targets is not None:
        hints = {name: (name, *mark.hints) for name, mark in marks.items() if mark.predictable}
        named = {name: set(hinted(candidates, hints[name])) for name in hints}
        if candidates and sorted(column for found in named.values() for column in found) == sorted(
            candidates
        ):
            ordered = {
                name: [column for column in candidates if column in named[name]]
                for name in named
                if named[name]
            }
            return {name: _bound(found if several else found[:1]) for name, found in ordered.items()}
        usual = next((name for name in (usual, *hints) if hinted([upload.targets.name], hints[name])), usual)
        if several:
            return {usual: _bound(candidates)}
    if future := list(filter(is_future, candidates)):
        return {usual: future[0]}
    counts = hinted(candidates, COUNTS) if marks[usual].counts else []
    if found := hinted(candidates, TARGETS) or counts or hinted(candidates, marks[usual].hints):
        return {usual: _bound(siblings(candidates, found[0]) if several else found[:1])}
    if several and upload.dated:
        return {usual: _bound([column for column in candidates if words(column) != ["total"]] or candidates)}
    return {
        usual: _bound(
            numbered(candidates, candidates[-1]) if several and candidates and instance else candidates[-1:]
        )
    }


def counts_rows(upload: Upload) -> bool:
    """Whether each row is one sale or arrival: the rows are dated, and their only numbers are ids or prices."""
    instance, item = upload.keys
    if not (upload.dated and instance and upload.targets is None):
        return False
    numbers = upload.possible_targets(*instance, *item, *upload.receipts)
    return not numbers or (bool(upload.receipts) and all(map(is_price, numbers)))


def known(
    upload: Upload,
    template: type[Template],
    predicted: Mapping[str, Any],
    taken: set[str],
    width: int,
    size: float,
) -> dict[str, Any]:
    """Guess the columns of the parameters that are known when deciding, and a first limit. Return them by parameter.

    Columns in `taken` are not used. `width` is the number of items in one row, and `size` the number in an instance.
    """
    marks, taken = template.parameters(), {*taken, *upload.mostly_blank}
    special = form_hints(template)
    tables = [upload.by_key[key] for key in ("items", "features", "targets") if key in upload.by_key]
    bound: dict[str, Any] = {}
    total = size  # what all of an instance's items would use up of a limit
    for name in marks:
        if name in special.uses_limit and len(amounts := _values(upload, predicted.get(name))):
            total = size * float(amounts.mean())
        if (
            len(sold := _values(upload, predicted.get(special.step_of.get(name, ""))))
            and not (sold % 1).any()
        ):
            bound[name] = 1  # what is sold in whole units is ordered in whole units
    for name in [name for name in marks if name not in predicted]:
        mark, required = marks[name], template.model_fields[name].is_required()
        if mark.per_offer:
            benefits = next(iter(predicted.values()))
            # While the control is still to be chosen, any arm may be an offer.
            offers = offers_of(upload, {"control": ""} | benefits if isinstance(benefits, dict) else benefits)
            bound[name] = columns_by_offer(
                [one for one in hinted(upload.columns, mark.hints) if one not in upload.mostly_blank], offers
            )
            total = 0  # without every offer's cost, any budget would be a wild guess
            continue
        for table in tables:
            free = [
                column
                for column in table.columns
                if column not in taken and (mark.text or table.look(column) == "number")
            ]
            if required or name in special.typed_in:
                found = hinted(free, (name, *mark.hints))
            else:
                found = _switching_on(template, name, table, free)
            if found:
                alike = siblings(free, found[0])
                bound[name] = alike if len(alike) == width > 1 and mark.per == "item" else found[0]
                taken.add(found[0])
                if name in special.uses_limit:
                    total = size * float(np.nanmean(table.numbers(found[0])))
                break
    limits = [name for name, mark in marks.items() if mark.limit]
    if limits and not set(limits) & {*bound, *predicted}:
        if marks[limits[0]].whole:
            bound[limits[0]] = max(1, round(size / 10))
        elif total and template.model_fields[limits[0]].is_required():
            quarter = float(f"{total / 4:.2g}")
            # Where each item uses up 1, the limit is a count.
            bound[limits[0]] = float(max(1, round(quarter))) if total == size else quarter
    return bound


def _switching_on(template: type[Template], name: str, table: Table, columns: list[str]) -> list[str]:
    """Find the columns for an optional parameter. It changes the problem, so a header must hold just its name.

    That is its key, its title or one of its hints. A column with numbers that it cannot take is passed over, such as
    units "In stock" where flags are wanted.
    """
    mark, title = template.parameters()[name], template.model_fields[name].title or name
    one_word = [
        one for one in hinted(columns, (name, *mark.hints)) if len(set(words(one)) - set(CONTACTS)) == 1
    ]

    def is_in_range(column: str) -> bool:
        with suppress(InputError):  # a faulty cell is refused at the launch
            return not (table.numbers(column) > mark.most).any()
        return True

    return list(filter(is_in_range, [*named_after(columns, (name, title)), *one_word]))


def pair(template: type[Template], item: list[str], bound: Mapping[str, Any]) -> dict[str, str]:
    """Map a template's two ends of an edge or a pair, such as from and to, to the two columns in `item`.

    The result is empty unless there are exactly two of each, and neither end is in `bound` already.
    """
    marks = template.parameters()
    ends = [name for name, mark in marks.items() if mark.text and mark.filled and mark.per == "item"]
    if len(ends) != 2 or len(item) != 2 or any(end in bound for end in ends):
        return {}
    swapped = hinted(item[1:], marks[ends[0]].hints) or hinted(item[:1], marks[ends[1]].hints)
    return dict(zip(ends, reversed(item) if swapped else item, strict=True))


def named_in(outline: Outline, upload: Upload, has_items: bool) -> dict[str, Any]:
    """Return the `[problem]` options that bind columns named after things in a model file, such as its variables.

    They give each parameter's columns, and usually `predict`. A column that seems to misspell such a name is
    included, so that the launch asks about it and does not take it for an input.
    """
    free = [column for column in upload.columns if column not in chain(*upload.keys)]
    found = {}
    near = misspelt(free, list(chain(*outline.names.values())))
    for name, parts in outline.names.items():
        if columns := [*named_after(free, parts), *(one for one in misspelt(free, parts) if one in near)]:
            found[name], free = columns, [column for column in free if column not in columns]
    if not found or (has_items and next(iter(outline.names)) not in found):
        return found  # with a row per item, the column that was guessed before holds the first parameter
    # The first that was found is predicted. The others are known, unless they came with the outcomes.
    outcomes = set(upload.targets.columns if upload.targets else ())
    first, *others = found
    predict = [first, *(name for name in others if outcomes.issuperset(found[name]))]
    return dict.fromkeys(outline.names) | found | {"predict": predict}


def trial(upload: Upload, arms: Mapping[str, str] | None = None) -> dict[str, str] | None:
    """Guess a trial's options, such as its `treatment` and `outcome` columns. None if the data looks like no trial.

    `arms` is the result of `several_arms`, which then gives the treatment and the control.
    """
    table, candidates = (
        upload.targets or upload.features,
        upload.possible_targets(*upload.keys[0], *upload.keys[1]),
    )

    def is_binary(column: str) -> bool:
        values = set(folded(pd.unique(table.text(column))))
        return len(values) == 2 or len(values - {""}) == 2  # a log's newest treatments are blank

    def names_arms(column: str) -> bool:
        return (
            table.look(column) == "text"
            and is_binary(column)
            and not UNTREATED.isdisjoint(folded(pd.unique(table.text(column))))
        )

    arms = arms or {}
    # A log may mark its treatments with an x, and leave the other rows blank.
    texts = [
        one for one in table.columns if table.look(one) == "text" and upload.recur and "" in table.text(one)
    ]
    named = treatments([*candidates, *texts])
    treatment = arms.get("treatment") or next(
        chain(filter(is_binary, named), filter(names_arms, table.columns)), None
    )
    others = [column for column in candidates if column not in (treatment, *upload.mostly_blank)]
    if treatment is None or not others:
        return None
    afterwards = [
        column
        for column in table.columns[table.columns.index(treatment) :]
        if column in others and is_binary(column)
    ]
    outcome = (hinted(others, OUTCOMES) or hinted(afterwards, HARMS) or afterwards[-1:] or others[-1:])[0]
    return {"treatment": treatment, "outcome": outcome, **arms} | (
        {"better": "lower"} if hinted([outcome], HARMS) else {}
    )


def outcome_comes_first(upload: Upload, trial: Mapping[str, Any]) -> bool:
    """Guess whether a row's outcome was known before its treatment, as in a log of the same people over time.

    It was if its column comes first, or if some rows have an outcome and no treatment.
    """
    table = upload.features
    if not (upload.recur and table.find(trial["treatment"]) and table.find(trial["outcome"])):
        return False
    treatments, outcomes = (table.text(trial[key]) for key in ("treatment", "outcome"))
    places = [table.columns.index(trial[key]) for key in ("outcome", "treatment")]
    return places[0] < places[1] or bool(((treatments == "") & (outcomes != "")).any())


def usual_count(upload: Upload, trial: Mapping[str, Any]) -> float | None:
    """Return how many people a log treats in a usual period, or None if its treatments cannot be read as 1 and 0."""
    with suppress(InputError):
        treated = pd.Series(upload.features.numbers(trial["treatment"]))
        return float(treated.groupby(upload.features.text(upload.keys[0][0])).sum().median().round()) or None
    return None


def columns_in(bound: object) -> Iterator[str]:
    """Yield every column name in a parameter's value, looking inside lists and tables."""
    if isinstance(bound, str):
        yield bound
    elif isinstance(bound, Mapping | list):
        for inner in bound.values() if isinstance(bound, Mapping) else bound:
            yield from columns_in(inner)


def _values(upload: Upload, bound: str | list[str] | None) -> Floats:
    """Return the finite numbers in the `bound` columns as one flat array. It is empty if one cannot be read."""
    table, values = upload.targets or upload.features, np.empty(0)
    with suppress(InputError):
        if bound:
            values = np.concatenate(
                [table.numbers(one) for one in ([bound] if isinstance(bound, str) else bound)]
            )
    return values[np.isfinite(values)]


def _bound(columns: list[str]) -> str | list[str] | None:
    return columns if len(columns) > 1 else next(iter(columns), None)
