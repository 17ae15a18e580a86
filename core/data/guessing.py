"""First answers for the form: the keys, the layout and the bindings that the files suggest."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from core.data.keys import folded
from core.data.splits import PARTS, SPELLINGS
from core.options import File
from core.problems.registry import TEMPLATES
from core.problems.template import Template
from core.tables import Dialect, Files, Table

INSTANCE_WORDS = ("instance", "date", "day", "week", "period", "round", "batch", "cohort", "scenario")
ITEM_WORDS = (
    "item",
    "product",
    "sku",
    "store",
    "slot",
    "edge",
    "site",
    "stock",
    "person",
    "patient",
    "customer",
    "name",
    "id",
)
TREATMENT_WORDS = ("treatment", "treated", "called", "contacted", "arm")
OUTCOME_WORDS = ("outcome", "engaged", "retained", "attended", "response", "converted")
TARGET_WORDS = ("next", "target", "actual", "true", "y")
FEW = 300  # instances below which a tenth is too small a test part, and folds are suggested
FEW_DATED = 1_000


def _words(column: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", column.casefold())]


def _hinted(columns: Iterable[str], hints: Sequence[str]) -> list[str]:
    """The columns whose name holds one of the hints: those that are little else come first."""
    stems = [hint.casefold().removesuffix("s") for hint in hints]
    found = [column for column in columns if set(stems) & set(_words(column))]
    return sorted(
        found,
        key=lambda column: (
            len(_words(column)),
            min(stems.index(word) for word in _words(column) if word in stems),
        ),
    )


def _alike(columns: Sequence[str], first: str) -> list[str]:
    """A column and its siblings, such as weight_1 and weight_2, in the file's order."""
    return [column for column in columns if _words(column)[:1] == _words(first)[:1]]


@dataclass(frozen=True)
class _Upload:
    features: Table
    targets: Table | None
    items: Table | None

    @classmethod
    def read(cls, files: Files, names: Sequence[str | None], dialect: Dialect) -> "_Upload":
        features, targets, items = (files.table(name, dialect) if name else None for name in names)
        assert features is not None
        return cls(features, targets, items)

    @cached_property
    def main(self) -> Table:
        """The file with the most rows, which is the one that has every key."""
        return self.targets if self.targets and len(self.targets) > len(self.features) else self.features

    @cached_property
    def shared(self) -> list[str]:
        return [
            column
            for column in self.main.columns
            if self.targets and self.targets.find(column) and self.features.find(column)
        ]

    def distinct(self, *columns: str) -> int:
        return len(pd.DataFrame({column: self.main.text(column) for column in columns}).drop_duplicates())

    @cached_property
    def part(self) -> str | None:
        texts = (column for column in self.main.columns if self.main.look(column) == "text")
        for column in texts:
            if {SPELLINGS.get(word, word) for word in folded(pd.unique(self.main.text(column)))} == set(
                PARTS
            ):
                return column
        return None

    @cached_property
    def dated(self) -> list[str]:
        return [column for column in self.main.columns if self.main.look(column) == "date"]

    @cached_property
    def keys(self) -> tuple[list[str], list[str]]:
        """The instance's columns and the item's."""
        columns, rows = [column for column in self.main.columns if column != self.part], len(self.main)
        named = [
            column
            for column in _hinted(columns, INSTANCE_WORDS)
            if set(_words(column)) - {"id"} <= set(INSTANCE_WORDS)
        ]
        texts = [column for column in columns if self.main.look(column) == "text"]
        hinted = [column for column in _hinted(columns, ITEM_WORDS) if _words(column)[-1] in ITEM_WORDS]
        for instance in dict.fromkeys([*self.dated, *named, *self.shared]):
            if (count := self.distinct(instance)) == rows:
                if instance in hinted and len(self.spare(instance)) == 1:
                    break
                return [instance], []
            # A receipt's number tells every row apart, but is no item: items come back in other instances.
            candidates = [
                column for column in dict.fromkeys([*self.shared, *hinted, *texts]) if column != instance
            ]
            recurring = [column for column in candidates[:6] if self.distinct(column) <= rows / 2]
            for item in (
                *combinations(recurring, 1),
                *combinations(recurring, 2),
                *combinations(candidates[:1], 1),
            ):
                if (
                    count >= 10
                    and self.distinct(instance, *item) == rows
                    and (set(item) <= set(recurring) or instance not in self.dated)
                ):
                    return [instance], list(item)
            if instance in self.dated and recurring and self.targets is None and len(columns) <= 8:
                return [instance], recurring[:1]
            if count >= 10 and instance in (*named, *self.dated) and count <= rows / 2:
                return [instance], []
        return [], [
            column for column in dict.fromkeys([*self.shared, *hinted]) if self.distinct(column) == rows
        ][:1]

    @cached_property
    def size(self) -> float:
        """Rows per instance."""
        return len(self.main) / self.distinct(*self.keys[0]) if self.keys[0] else 1.0

    def spare(self, *keys: str) -> list[str]:
        """The numeric columns that could be the targets."""
        table = self.targets or self.features
        taken = set(map(table.find, keys))
        return [column for column in table.columns if column not in taken and table.look(column) == "number"]


def suggest_template(files: Files, features: str, targets: str | None, dialect: Dialect) -> str:
    """The template that finds a column for most of what it needs, and lacks least."""
    upload = _Upload.read(files, (features, targets, None), dialect)
    columns = [*upload.features.columns, *(upload.targets.columns if upload.targets else ())]

    def fit(name: str) -> float:
        template = TEMPLATES[name]
        needed = [
            mark for key, mark in template.parameters().items() if template.model_fields[key].is_required()
        ]
        found = [bool(_hinted(columns, mark.hints)) for mark in needed if mark.per == "item"]
        lacks_file = any(template.model_fields[key].is_required() for key in template.marked(File))
        return sum(found) - (0.0 if name == "newsvendor" else found.count(False)) - 2 * lacks_file

    usual = "newsvendor" if upload.keys[0] and upload.keys[0][0] in upload.dated else "top_k"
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
    upload = _Upload.read(files, (features, targets, items), dialect)
    instance, item = upload.keys
    problem = _predicted(upload, template)
    taken = {*instance, *item, upload.part}
    for bound in (problem.get(name) for name in problem["predict"]):
        taken |= set(
            bound.values() if isinstance(bound, dict) else bound if isinstance(bound, list) else [bound]
        )
    first = problem.get(problem["predict"][0])
    width = len(first) if isinstance(first, list) and upload.size == 1 else 1

    data: dict[str, Any] = {
        "features": features,
        "targets": targets,
        "items": items,
        "instance": instance,
        "item": item,
    }
    split: dict[str, Any] = {"kind": "column", "column": upload.part} if upload.part else {}
    size, count = max(width, upload.size), len(upload.main) / upload.size
    dated = bool(instance) and instance[0] in upload.dated
    if dated and targets is None and len(problem["predict"]) == 1 and not isinstance(first, dict):
        data["history"] = {}
    elif not instance and width == 1:
        size = data["cohort_size"] = min(100, max(5, len(upload.main) // 100))
        count /= size
        people = [
            column for column in _hinted(upload.main.columns, ITEM_WORDS[-5:]) if len(_words(column)) <= 2
        ]
        if not item and people and upload.distinct(people[0]) > len(upload.main) / 20:
            split["group"] = people[0]
            taken.add(people[0])
    if not upload.part and count < (FEW_DATED if dated else FEW):
        split["kind"] = "folds"

    free = [column for column in upload.features.columns if column not in taken]
    data["exclude"] = [column for column in free if _is_no_input(upload.features, column, first)]
    problem |= _known(upload, template, problem["predict"], taken, width, size)
    return {
        "data": {key: value for key, value in data.items() if value or key == "history"},
        "split": split,
        "problem": problem,
    }


def _predicted(upload: _Upload, template: type[Template]) -> dict[str, Any]:
    instance, item = upload.keys
    marks, spare = template.parameters(), upload.spare(*instance, *item)
    predict = list(template.model_fields["predict"].default)
    problem: dict[str, Any] = {"template": template.name, "predict": predict}
    table = upload.targets or upload.features
    treatments = [
        column for column in _hinted(spare, TREATMENT_WORDS) if len(pd.unique(table.text(column))) == 2
    ]
    if (
        treatments
        and "benefits" in predict
        and (outcomes := [column for column in spare if column != treatments[0]])
    ):
        outcome = (_hinted(outcomes, OUTCOME_WORDS) or outcomes[-1:])[0]
        return problem | {"benefits": {"treatment": treatments[0], "outcome": outcome}}
    several = (upload.size == 1 and not item) or marks[predict[0]].several
    if upload.targets is not None:
        named = {
            name: found
            for name, mark in marks.items()
            if mark.predictable and (found := _hinted(spare, mark.hints))
        }
        if named and sum(map(len, named.values())) == len(spare) == len(set().union(*named.values())):
            bound = {
                name: [column for column in spare if column in found]
                if several and len(found) > 1
                else found[0]
                for name, found in named.items()
            }
            return problem | {"predict": list(named)} | bound
    found = _hinted(spare, TARGET_WORDS) or _hinted(spare, marks[predict[0]].hints)
    if several and upload.targets is not None:
        columns = spare
    elif found:
        columns = _alike(spare, found[0]) if several and _words(found[0])[0] != "next" else found[:1]
    else:
        columns = spare if several and upload.dated else spare[-1:]
    return problem | ({predict[0]: columns if len(columns) > 1 else columns[0]} if columns else {})


def _known(
    upload: _Upload,
    template: type[Template],
    predict: Sequence[str],
    taken: set[Any],
    width: int,
    size: float,
) -> dict[str, Any]:
    tables = [table for table in (upload.items, upload.features, upload.targets) if table is not None]
    bound: dict[str, Any] = {}
    total = size  # of what an instance's items use up of a limit
    for name, mark in template.parameters().items():
        if name in predict:
            continue
        required = template.model_fields[name].is_required()
        for table in tables:
            columns = [
                column
                for column in table.columns
                if column not in taken and (mark.text or table.look(column) == "number")
            ]
            # An optional parameter changes the problem, so only a column of just its name switches it on.
            found = [
                column
                for column in _hinted(columns, (name, *mark.hints))
                if required or len(_words(column)) == 1
            ]
            if found and name not in bound:
                siblings = _alike(columns, found[0])
                bound[name] = siblings if len(siblings) == width > 1 and mark.per == "item" else found[0]
                taken = taken | {found[0]}
                if name in ("weights", "costs"):
                    total = size * float(np.nanmean(table.numbers(found[0])))
    limits = [name for name, mark in template.parameters().items() if mark.limit]
    for name in limits[:1] if not set(limits) & {*bound, *predict} else ():
        if template.parameters()[name].whole:
            bound[name] = max(1, round(size / 10))
        elif template.model_fields[name].is_required():
            bound[name] = float(f"{total / 4:.2g}")
    return bound


def _is_no_input(table: Table, column: str, target: object) -> bool:
    """Names and notes, which differ on nearly every row, and the target's siblings from the same future."""
    future = isinstance(target, str) and _words(column)[:1] == _words(target)[:1] == ["next"]
    return future or (
        table.look(column) == "text" and len(pd.unique(table.text(column))) > max(50, len(table) / 2)
    )
