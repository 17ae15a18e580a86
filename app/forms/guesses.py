"""What the form adds to the guess from the tables: an uploaded model's names, and the two ends of a pair."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from app.forms.reading import Upload
from core.data.guessing import guess
from core.data.guessing.names import hinted
from core.errors import InputError
from core.problems.custom import Custom, describe
from core.problems.template import Template
from core.tables import Files


def first_answers(files: Files, upload: Upload, kind: type[Template], model: str | None) -> dict[str, Any]:
    """The `data`, `split` and `problem` tables that the form starts from."""
    names = upload.names
    start = guess(files, names["features"] or "", names["targets"], names["items"], kind, upload.dialect)
    if kind.same_items:
        start["data"] = unpooled(start["data"])
    start["problem"] |= _ends(kind, start["data"].get("item", []), start["problem"])
    if issubclass(kind, Custom) and model:
        with suppress(InputError):  # the form shows why the model cannot be read
            start["problem"] |= _named_after(files, model, upload, start)
    return start


def unpooled(data: Mapping[str, Any]) -> dict[str, Any]:
    """One long list as a row per decision: what named a row's item now names its decision."""
    if "cohort_size" not in data:
        return dict(data)
    rest = {key: data[key] for key in data if key not in ("cohort_size", "population", "item", "layout")}
    return rest | {"instance": data.get("item", [])}


def _ends(kind: type[Template], item: list[str], problem: Mapping[str, Any]) -> dict[str, str]:
    """An item that takes two columns to name is an edge or a pair, and those are its ends."""
    marks = kind.parameters()
    ends = [name for name, mark in marks.items() if mark.text and mark.filled and mark.per == "item"]
    if len(ends) != 2 or len(item) != 2 or any(end in problem for end in ends):
        return {}
    swapped = hinted(item[1:], marks[ends[0]].hints) or hinted(item[:1], marks[ends[1]].hints)
    return dict(zip(ends, reversed(item) if swapped else item, strict=True))


def _named_after(files: Files, model: str, upload: Upload, start: Mapping[str, Any]) -> dict[str, Any]:
    variables, rows, _ = describe(files, model)
    keys = {*start["data"].get("instance", ()), *start["data"].get("item", ())}
    free = [column for column in upload.columns if column not in keys]
    objective = _matching(free, list(variables["name"]))
    rhs = _matching([column for column in free if column not in objective], list(rows["name"]))
    if not objective and start["data"].get("item"):  # a row per variable, so one column has them all
        return {"rhs": rhs} if rhs else {}
    # Beside an objective, a right-hand side is taken to be known unless it came with the outcomes.
    outcomes = files.table(name, upload.dialect).columns if (name := upload.names["targets"]) else ()
    unknown_rhs = rhs and (not objective or set(rhs) <= set(outcomes))
    predict = [key for key, unknown in (("objective", objective), ("rhs", unknown_rhs)) if unknown]
    return {"objective": objective or None, "rhs": rhs or None, "predict": predict} if predict else {}


def _matching(columns: list[str], names: list[str]) -> list[str]:
    """The columns that name one of the model's `names`, whatever their case and punctuation."""
    loosely = set(map(_letters, names))
    return [column for column in columns if _letters(column) in loosely]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()
