"""An indexed variable or row of a model, such as `net(0)` to `net(23)`, whose members stand for the items."""

import re
from collections.abc import Sequence

from core.errors import InputError, Key, Location, listing, suggestion
from core.problems.custom.names import letters, without_marks
from core.problems.custom.reading import LinearModel

# As modelling tools write them: net(3), net[3], net_(3,_'a'), net_3 and net3. Failing those, net_monday.
INDICES = (r"_?[(\[](.+)[)\]]|_?(\d+(?:_\d+)*)", r"_(.+)")


def members(model: LinearModel, key: str, family: str) -> dict[str, str]:
    """Find the members of an indexed variable or constraint, such as `net(0)` and `net(1)` for the family `net`.

    Returns {index: name}, with 2 before 10, and refuses a family that has none. `key` is "objective" to
    search the variables, or "rhs" to search the constraints.
    """
    kind, names = ("variable", model.variables) if key == "objective" else ("row", model.rows)
    for index in INDICES:
        pattern = re.compile(f"{re.escape(family)}(?:{index})", re.IGNORECASE)
        found = [
            (match[match.lastindex or 0], name)
            for name in names
            if (match := pattern.fullmatch(without_marks(name)))
        ]
        by_index = {letters(index): name for index, name in sorted(found, key=lambda pair: _natural(pair[0]))}
        if len(by_index) < len(found):
            twins = listing(name for _, name in found if name not in by_index.values())
            raise InputError(
                f"in {model.file}, {twins} has the same index as another {kind} of '{family}'. Rename one.",
                code="bad_model",
                at=("problem", key),
            )
        if found:
            return by_index
    stems = [match[1] for name in names if (match := re.match(r"(.+?)_?[(\[\d]", without_marks(name)))]
    advice = suggestion(family, stems) if stems else f"Name them like {family}(0), {family}(1) and so on."
    raise InputError(
        Location(model.file),
        f" has no indexed {kind} '{family}'. {advice}",
        code="unknown_name",
        at=("problem", key),
    )


def members_for(items: Sequence[str], model: LinearModel, key: str, family: str) -> list[str]:
    """Return, for each item, the name of its member of an indexed variable or constraint, such as `net(3)`.

    They are matched by index if every item's name is one, and otherwise in order. A mismatch is refused.
    """
    by_index, indices = members(model, key, family), list(map(letters, items))
    if set(indices) <= set(by_index):
        return [by_index[index] for index in indices]
    if not all(re.search(r"\d", index) for index in by_index):
        strangers = [item for item, index in zip(items, indices, strict=True) if index not in by_index]
        raise InputError(
            f"'{family}' in {model.file} has no member for {listing(strangers)}. Its indices are "
            f"{listing(by_index)}. Name them after the items, or number them in the items' order.",
            code="mismatch",
            at=("problem", key),
        )
    if len(by_index) != len(items):
        raise InputError(
            f"'{family}' in {model.file} has {len(by_index)} members, but a decision has {len(items)} "
            f"{'items' if len(items) > 1 else 'item'} ({listing(items, most=3)}). Write the model with one member "
            "for each. To decide a day of a time series at once, give its history ",
            Key("horizon", "day"),
            ".",
            code="mismatch",
            at=("problem", key),
        )
    return list(by_index.values())


def _natural(index: str) -> list[str | int]:
    """Return a sort key that puts 2 before 10. Text and numbers alternate in it, so any two keys can be compared."""
    parts = re.split(r"(\d+)", letters(index))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
