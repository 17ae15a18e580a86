"""Which columns of a user's array belong to which predicted parameter.

An array is (instances, unknowns), with the predicted parameters side by side in the order of `predict`. Where an
item has several predicted numbers, it is (instances, items, columns).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np

from core.data.instances import Features, Instances, Source, Unknown
from core.errors import InputError
from core.problems.batch import Parameters
from core.problems.template import Setup, Template
from core.tables import Files


@dataclass(frozen=True)
class ArrayShape:
    """The layout of a user's array: which items it has, and which columns are which predicted parameter."""

    shape: tuple[int, ...]  # of one instance
    unknowns: tuple[Unknown, ...]
    setup: Setup

    @classmethod
    def of(cls, template: Template, files: Files, shape: tuple[int, ...], known: Mapping[str, Any]) -> Self:
        """Work out the items and each predicted parameter's columns from the `shape` of a whole batch's array.

        Raises an `InputError` that says which shape the template needs, if this one does not fit.
        """
        marks = template.parameters()
        by_row = any(marks[name].by_row for name in template.predict)
        if len(shape) != 2 + by_row or 0 in shape:
            wanted = "(instances, items, columns)" if by_row else "(instances, items)"
            advice = ""
            if shape and len(shape) == 1 + by_row:
                advice = " For one instance, add an axis with [None]."
            elif len(shape) > 2 and not by_row:
                advice = f" Flatten it with .reshape({shape[0]}, -1)."
            raise InputError(
                f"The array has the shape {shape}, but it must be {wanted}, and not empty.{advice}",
                code="mismatch",
            )
        names = {name: template.bound_columns(name) for name, mark in marks.items() if not mark.text}
        names |= {name: template.entry_names(files, name) for name in template.predict if not names[name]}

        # The unknowns that do not have a column per item.
        widths = {
            name: (len(names[name]) or shape[-1]) if marks[name].several else 1
            for name in template.predict
            if by_row or marks[name].per == "instance"
        }
        if by_row:
            count = shape[1]
        elif per_item := len(template.predict) - len(widths):
            count = max((shape[1] - sum(widths.values())) // per_item, 1)
        else:
            count = _known_items(template, known)
        items = _named_items(template, names) or _numbered("", count)
        widths = {name: widths.get(name, len(items)) for name in template.predict}
        if sum(widths.values()) != shape[-1]:
            parts = " and then ".join(f"{width} for '{name}'" for name, width in widths.items())
            raise InputError(
                f"The array has {shape[-1]} columns, but the problem needs {parts}.", code="mismatch"
            )

        unknowns, end = [], 0
        for name, width in widths.items():
            alternatives = template.alternatives(name)
            unknowns.append(Unknown(name, marks[name], slice(end, end := end + width), alternatives))
            names[name] = names[name] if len(names[name]) == width else _numbered(f"{name}_", width)
        return cls(shape[1:], tuple(unknowns), Setup(items, names, files=files))

    def instances(self, known: Parameters) -> Instances:
        """Make instances from their known parameters. They have no inputs, and are numbered from 0."""
        wide = len(self.shape) == 1
        offsets = np.arange(len(known) + 1) if wide else known.offsets
        rows, names = np.arange(offsets[-1]), np.arange(len(known)).astype(str).astype(object)
        nothing = np.empty((len(rows), 0), dtype=np.int64)
        features = Features(nothing.astype(float), nothing, 0, offsets, names, cast(Source, None), rows)
        return Instances(features, known, self.unknowns, wide)


def _named_items(template: Template, names: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    """Return the items' names, from the first per-item parameter that has a name for each in `names`, or ().

    A single name does not count, since it is that of a column with a row per item, unless the template has
    `same_items`.
    """
    marks = template.parameters()
    per_item = (names[name] for name in names if marks[name].per == "item" and not marks[name].several)
    return next((own for own in per_item if len(own) > 1 or (own and template.same_items)), ())


def _known_items(template: Template, known: Mapping[str, Any]) -> int:
    """Count the items by the last axis of the first per-item parameter that is an array, or return 1 if none is.

    This is for a problem that predicts nothing per item.
    """
    per_item = (name for name, mark in template.parameters().items() if mark.per == "item")
    shapes = (np.shape(known.get(name, getattr(template, name))) for name in per_item)
    return next((shape[-1] for shape in shapes if shape), 1)


def _numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number + 1}" for number in range(count))


def as_rows(values: np.ndarray) -> np.ndarray:
    """Merge all axes but the last, so that (instances, items, columns) becomes (instances * items, columns).

    That is how methods take predictions and targets. A 2-D array is unchanged.
    """
    return values.reshape(-1, values.shape[-1])
