"""Matches the names in the user's data to those in a model file, which modelling tools often respell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal

import numpy as np

from core.arrays import Ints
from core.errors import InputError, Location, listing, suggestion


def without_marks(name: str) -> str:
    """Remove the marks that Pyomo adds to a row's name, so that `c_u_cap_` becomes `cap`."""
    return re.sub(r"^[cr]_[elu]_(.+)_$", r"\1", name)


def positions(
    wanted: Sequence[str], names: Sequence[str], kind: Literal["variable", "row"], file: str
) -> Ints:
    """Find each wanted name's position among the model's names. Refuses one with no match, or with several."""
    exact, loose = defaultdict(list), defaultdict(list)
    for position, name in enumerate(names):
        exact[name].append(position)
        loose[letters(without_marks(name))].append(position)
    matches = [exact.get(name) or loose.get(letters(name), []) for name in wanted]
    if wanted and not any(matches):
        matches = _as_indices(wanted, loose)

    if missing := [name for name, found in zip(wanted, matches, strict=True) if not found]:
        raise InputError(
            Location(file),
            f" has no {kind} named {listing(missing)}. {_advice(missing[0], names)}",
            code="unknown_name",
        )
    taken: dict[int, str] = {}
    for name, found in zip(wanted, matches, strict=True):
        if len(found) > 1:
            raise InputError(
                f"'{name}' could be any of the {kind}s {listing(names[position] for position in found)} in "
                f"{file}. Name exactly one of them.",
                code="ambiguous",
            )
        if found[0] in taken:
            raise InputError(
                f"'{taken[found[0]]}' and '{name}' both name the {kind} '{names[found[0]]}' in {file}. Keep one.",
                code="bad_option",
            )
        taken[found[0]] = name
    return np.array(list(taken), dtype=np.int64)


def letters(name: str) -> str:
    """Normalise a name: lower case, with each run of punctuation as one underscore, and none at the ends.

    So `x[1,a]`, Pyomo's `x(1_a)` and PuLP's `x_(1,_'a')` all become `x_1_a`.
    """
    return re.sub(r"[\W_]+", "_", name).strip("_").casefold()


def _as_indices(wanted: Sequence[str], loose: dict[str, list[int]]) -> list[list[int]]:
    """Match the wanted names as the indices of a variable or constraint: `1` and `2` match `x(1)` and `x(2)`.

    Returns each one's matching positions in the model. Only a stem, here `x`, that has all the indices
    counts. `loose` has the positions by normalised name.
    """
    endings = ["_" + letters(name) for name in wanted]
    stems = [name.removesuffix(endings[0]) for name in loose if name.endswith(endings[0])]
    stems = [stem for stem in stems if all(stem + ending in loose for ending in endings)]
    return [[position for stem in stems for position in loose[stem + ending]] for ending in endings]


def _advice(missing: str, names: Sequence[str]) -> str:
    if not names:
        return "It has none at all."
    by_letters = {letters(without_marks(name)): without_marks(name) for name in names}
    nearest = get_close_matches(letters(missing), by_letters, n=1)
    advice = suggestion(by_letters[nearest[0]] if nearest else missing, by_letters.values())
    if re.search(r"\d\d:\d\d", missing):
        advice += ' To give the periods to an indexed name in order, bind it like { net = "price" }.'
    if all(re.fullmatch(r"x\d+", without_marks(name)) for name in names):
        advice += (
            ' If Pyomo wrote the file, keep your names with io_options={"symbolic_solver_labels": True}.'
        )
    return advice
