"""First answers for the form: the keys, the layout and the bindings that the files suggest."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from core.data.guessing import bindings
from core.data.guessing.names import PEOPLE, hinted, is_future, is_takings, words
from core.data.guessing.upload import Upload
from core.options import File
from core.problems.registry import TEMPLATES
from core.problems.template import Template
from core.tables import Dialect, Files, Table

FEW, FEW_DATED = 300, 1_000  # with fewer instances, a tenth is too small a test part, and folds are suggested
PER_GROUP = 12  # a list that has nobody from a group cannot meet that group's quota
FEWEST_LISTS = 55  # so that each of five folds has enough for an interval


def suggest_template(
    files: Files, features: str, targets: str | None, dialect: Dialect, items: str | None = None
) -> str:
    """The template that finds a column for the most of what it needs, and lacks the least."""
    upload = Upload.read(files, features, (targets, items), dialect)
    if not upload.dated and bindings.trial(upload):
        return "outreach"
    names = [name for table in upload.tables for name in (table.name, *table.columns)]

    def fit(name: str) -> int:
        template = TEMPLATES[name]
        required = {key for key, field in template.model_fields.items() if field.is_required()}
        found = {
            key: bool(hinted(names, mark.hints))
            for key, mark in template.parameters().items()
            if key in required and mark.per == "item"
        }
        # A targets file holds what is predicted, under any name, and the newsvendor's two costs are typed in.
        excused = {"underage", "overage", *(template.model_fields["predict"].default if targets else ())}
        lacking = sum(not found[key] for key in found.keys() - excused)
        return sum(found.values()) - lacking - 2 * len(required & set(template.marked(File)))

    usual = "newsvendor" if upload.dated else "top_k"
    best = max(TEMPLATES, key=fit)
    return best if fit(best) > max(fit(usual), 0) else usual


def guess(
    files: Files,
    features: str,
    targets: str | None,
    items: str | None,
    template: type[Template],
    dialect: Dialect,
) -> dict[str, Any]:
    """The `data`, `split` and `problem` tables of a study. What the files do not suggest is left out."""
    upload = Upload.read(files, features, (targets, items), dialect)
    instance, item = upload.keys
    unknown = bindings.predicted(upload, template)
    first, outcomes = next(iter(unknown.values())), list(_columns(unknown))
    width = len(first) if isinstance(first, list) and upload.size == 1 else 1
    size, count = max(width, upload.size), len(upload.main) / upload.size
    data: dict[str, Any] = {
        "features": features,
        "targets": targets,
        "items": items,
        "instance": instance,
        "item": item,
    }
    split: dict[str, Any] = {"kind": "column", "column": upload.part} if upload.part else {}

    if not instance and width == 1:
        size = data["cohort_size"] = _cohort_size(upload, template)
        count /= size
        people = [column for column in hinted(upload.main.columns, PEOPLE) if len(words(column)) <= 2]
        if not item and people and upload.distinct(people[0]) > len(upload.main) / 20:
            split["group"] = people[0]
    if not upload.part and count < (FEW_DATED if upload.dated else FEW):
        split["kind"] = "folds"

    taken = {*instance, *item, *outcomes, *split.values()}
    free = [column for column in upload.features.columns if column not in taken]
    later = any(map(is_future, outcomes))
    data["exclude"] = [
        column for column in free if _is_free_text(upload.features, column) or (later and is_future(column))
    ]
    if (
        upload.dated
        and targets is None
        and isinstance(first, str | list)
        and not template.parameters()[next(iter(unknown))].several
    ):
        data["history"] = {}
        # A day's takings are known only once it is over, and give its quantity away.
        data["exclude"] += [column for column in free if is_takings(column)]
    data = {key: value for key, value in data.items() if value or key == "history"}
    problem = {"template": template.name, "predict": list(unknown)}
    problem |= {name: bound for name, bound in unknown.items() if bound}
    return {
        "data": data,
        "split": split,
        "problem": problem | bindings.known(upload, template, unknown, taken, width, size),
    }


def _cohort_size(upload: Upload, template: type[Template]) -> int:
    table = upload.main
    size = min(100, max(5, len(table) // 100))
    if "quotas" in template.model_fields:
        for column in hinted(table.columns, template.parameters()["groups"].hints)[:1]:
            rarest = pd.Series(table.text(column)).value_counts(normalize=True).min()
            size = max(size, min(round(PER_GROUP / rarest), 200, len(table) // FEWEST_LISTS))
    return size


def _columns(bound: object) -> Iterator[str]:
    if isinstance(bound, str):
        yield bound
    elif isinstance(bound, Mapping | list):
        for inner in bound.values() if isinstance(bound, Mapping) else bound:
            yield from _columns(inner)


def _is_free_text(table: Table, column: str) -> bool:
    """Names and notes, which differ on nearly every row."""
    return table.look(column) == "text" and len(pd.unique(table.text(column))) > max(50, len(table) / 2)
