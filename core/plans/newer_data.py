"""Building the study that retrains a run's method on a newer file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import pandas as pd

from core.data.dataset import Dataset
from core.errors import InputError, Location, Notice
from core.history.new_files import for_new_file
from core.options import File
from core.rows.encoding import Kind
from core.rows.new_file import new_table
from core.rows.options import Data
from core.study.schema import RunKey, Study
from core.tables import Dialect, Files, Table
from core.tables.dialect import base_name
from core.tables.guessed_encoding import guessed_encoding
from core.tables.provenance import with_source


@dataclass(frozen=True)
class RetrainingData:
    """The study and the files on which a plan is retrained, with warnings about rows that were changed."""

    study: Study
    files: Files
    notices: Sequence[Notice] = ()  # about rows that were changed or left out
    chosen_share: float = 0.0  # of its rows: the people whom the plan itself chose


def on_newer_data(
    study: Study, files: Files, run: RunKey, new: Files, names: Mapping[str, str], dialect: Dialect | None
) -> tuple[Study, Files]:
    """Return a study of the run's method and the baseline on newer data, and that study's files.

    It has the run's seed and setting. `names` has the name in `new` of the "features" file, and maybe of a
    "targets" file. A baseline that reads predictions from a file is left out.
    """
    tables = {role: new_table(new, name, study.data, dialect) for role, name in names.items()}
    renamed = {role: f"{PurePath(table.name).stem}.parquet" for role, table in tables.items()}
    if renamed.get("targets") == renamed["features"]:
        renamed["targets"] = f"targets of {renamed['features']}"
    order = dialect.date_order if dialect and dialect.date_order else study.data.date_order
    # Numbers are stored as numbers, so no decimal mark is left to state.
    data = study.data.model_copy(
        update={"targets": None, "sold_out": None, "decimal": None, "date_order": order, **renamed}
    )
    data = for_new_file(data, {})

    split = study.split
    lacks_column = split.column and not any(table.find(split.column) for table in tables.values())
    if lacks_column or (data.history and split.kind == "random"):
        split = split.model_copy(update={"kind": None, "column": None})
    # Predictions that were made elsewhere do not cover the new rows.
    baseline = [one for one in study.methods[:1] if one.label != run.label and not one.marked(File)]
    newer = study.model_copy(
        update={
            "data": data,
            "split": split,
            "seeds": (run.seed,),
            "sweep": {key: (value,) for key, value in run.setting.items()},
            "methods": (*baseline, study.method(run.label)),
        }
    )
    others = {name: files.read(name) for name in newer.files() if name not in renamed.values()}
    newer = newer.model_copy(update={"data": _for_files(data, others)})
    return newer, _UsedColumns(newer, {renamed[role]: table for role, table in tables.items()}, others)


def with_newer_items(study: Study, files: Files, new: Files, name: str) -> tuple[Study, Files]:
    """Return the study and its files, with the file `name` of the `new` ones in place of its items file."""
    if study.data.items is None:
        raise InputError(
            "The plan's study has no items file to replace. Leave it out.", code="not_applicable"
        )
    data = study.data.model_copy(update={"items": f"items/{base_name(name)}"})
    return study.model_copy(update={"data": data}), files.with_file(str(data.items), new.read(name))


def _for_files(data: Data, names: Iterable[str]) -> Data:
    """Return the `[data]` table, keeping its per-file options only for the files in `names`."""
    kept = set(map(base_name, names))
    tables = {
        key: {name: value for name, value in table.items() if base_name(name) in kept} or None
        for key, table in data.by_file().items()
    }
    return data.model_copy(update=tables)


def check_numbers(newer: Dataset, kinds: Mapping[str, Kind]) -> None:
    """Refuse an input that was a number and is now text, such as "12 km", since it would be learned as a category."""
    rows = newer.layout.rows
    for column, kind in newer.kinds.items():
        if kind == "text" and kinds.get(column) == "number":
            raise InputError(
                Location(rows.file(column), column=column),
                f" holds text such as '{max(rows.text(column), key=len)}', but the plan was trained on numbers "
                "there. Write plain numbers, or start a new study.",
                code="mismatch",
            )


class _UsedColumns(Files):
    """Tables that are checked as they were read, but stored with only the columns that the study names.

    A programme's file often has names and phone numbers too, and those must not be stored.
    """

    def __init__(self, study: Study, tables: Mapping[str, Table], others: Mapping[str, bytes]) -> None:
        frames = {name: _used(table, study) for name, table in tables.items()}
        super().__init__(contents={**others, **frames})
        self._as_read = tables
        self._stored_columns = {name: list(frame.columns) for name, frame in frames.items()}

    def table(self, name: str, dialect: Dialect | None = None) -> Table:
        return self._as_read[name] if name in self._as_read else super().table(name, dialect)

    def notices(self, names: Iterable[str], dialect: Dialect) -> Iterator[Notice]:
        """Yield the files' warnings. Those about a new file's encoding cover only its stored columns.

        Warnings are stored too, so they must not quote the other columns.
        """
        for name, table in self._as_read.items():
            yield from guessed_encoding(table, self._stored_columns[name])
        yield from super().notices(names, dialect)


def _used(table: Table, study: Study) -> pd.DataFrame:
    data = study.data
    named = set(map(table.find, _texts([one.model_dump() for one in (data, study.split, study.problem)])))
    named |= set(
        map(table.find, _texts([one.model_dump(exclude={"label", "name"}) for one in study.methods]))
    )
    if data.history and not data.instance:
        named |= set(table.dated_columns())
    keys, columns = set(map(table.find, (*data.instance, *data.item))), dict[str, Any]()
    for column in filter(named.__contains__, table.columns):
        text = pd.Series(table.text(column), dtype=str)
        # What a point or a comma means depends on the file, so such numbers are stored as numbers.
        has_marks = column not in keys and table.look(column) == "number" and text.str.contains("[.,]").any()
        columns[column] = table.numbers(column) if has_marks else text
    return with_source(pd.DataFrame(columns), table)


def _texts(held: Any) -> Iterator[str]:
    if isinstance(held, str):
        yield held
    elif isinstance(held, dict | list | tuple):
        for part in held.values() if isinstance(held, dict) else held:
            yield from _texts(part)
