"""Reading a file that says what happened. It needs only the study's keys and the columns that were predicted."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats, Ints, Texts
from core.data.keys import WrittenKeys
from core.data.reading import as_history, studied_tables
from core.data.targets.registry import targets_of
from core.errors import InputError, Location, listing
from core.history.exports.reshape import reshaped
from core.history.inputs.unseen_items import seen_items
from core.history.log.outcomes import ListedRows
from core.history.table.outcomes import read_outcomes, sales_before_returns
from core.plans.identity import fingerprints, row_keys
from core.plans.search import ListSearch
from core.rows.keys import JOINT, with_leading_zeros
from core.rows.options import Data
from core.rows.request import ReadRequest
from core.rows.rows import Rows
from core.runs.trained import TrainedRun

TREATMENTS = "treatments"  # beside a log's outcomes: how many a person had while the effect was counted


@dataclass(frozen=True)
class ObservedOutcomes:
    """The rows of a file that have an outcome."""

    file: str
    keys: Texts  # (rows,) as `Record.keys`
    fingerprints: Ints  # (rows,) 0 where the inputs could not be read
    values: Arrays  # by predicted parameter: (rows, width), NaN where blank
    # (rows,) in the file. None for a history, whose file also holds much that nobody decided.
    lines: Ints | None
    written: Texts  # (rows,) the keys without what was added to tell them apart
    # Where rows are known by their inputs: how many the file has, with or without outcome.
    unkeyed_rows: int = 0
    returned: Floats | None = None  # (rows,) what was sold too, but has been taken off `values`

    @classmethod
    def read(cls, request: ReadRequest, trained: TrainedRun, lists: ListSearch) -> Self:
        """Read a file's outcomes for some of a plan's `lists`."""
        given = _under_study_keys(request.rows, request.data)
        _require(given, (*request.data.instance, *request.data.item), "says what each outcome belongs to")
        rows, data, template = reshaped(given, request.data, request.template)
        targets = targets_of(template)
        _require(
            rows, [name for one in targets.values() for name in one.observed_columns], "says what happened"
        )
        request = ReadRequest(rows, data, template, request.files, trained_items=request.trained_items)
        if data.history:
            listed = [key.partition(JOINT)[2] for key in lists.latest.keys]
            rows = with_leading_zeros(rows, data.item, [*listed, *seen_items(trained.encoder)])
            return cls._of_history(replace(request, rows=rows), lists)

        complete = WrittenKeys(rows, data).complete
        prints: Ints = np.zeros(len(rows), np.int64)
        if not complete:
            _require(
                rows,
                list(trained.kinds),
                "is needed to know each row again, since the study has no key for it",
            )
        with suppress(*[InputError] * complete):
            prints = fingerprints(rows, trained.kinds)
        for one in targets.values():
            one.check_outcomes(rows, studied_tables(request))
        values = {name: one.observe(rows, name, template.parameters()[name]) for name, one in targets.items()}
        if not (has_outcome := ~np.isnan(np.hstack(list(values.values()))).all(axis=1)).any():
            columns = listing(name for one in targets.values() for name in one.observed_columns)
            raise InputError(
                Location(rows.file()), f" has no outcome: {columns} is blank on every row.", code="no_data"
            )
        written = WrittenKeys(rows, data).of_all_rows()
        keys = written if complete else row_keys(written, prints, complete=False)
        return cls(
            rows.file(),
            keys[has_outcome],
            prints[has_outcome],
            {name: held[has_outcome] for name, held in values.items()},
            rows.anchor.table.lines[rows.anchor.index[has_outcome]],
            written[has_outcome],
            0 if complete else len(rows),
        )

    @classmethod
    def _of_history(cls, request: ReadRequest, lists: ListSearch) -> Self:
        history, name, returned = as_history(request), request.template.predict[0], None
        if treatment := history.quantity.treatment:
            _require(request.rows, [treatment.column], "says who was treated")
            targets_of(request.template)[name].check_outcomes(request.rows, studied_tables(request))
            listed = ListedRows.since(history, min(line.time or 0 for line in lists.versions))
            keys, outcomes, treatments = listed.followed_up()
            written, values = keys, {name: outcomes[:, None], TREATMENTS: treatments[:, None]}
        else:
            written, past = read_outcomes(
                history, lambda periods: [record.keys[~record.known] for record in lists.holding(periods)]
            )
            keys, values = (
                row_keys(written, np.zeros(len(written), np.int64), complete=True),
                {name: past[:, None]},
            )
            returned = _returned(request, keys, past)
        return cls(
            request.rows.file(), keys, np.zeros(len(keys), np.int64), values, None, written, returned=returned
        )


def _returned(request: ReadRequest, keys: Texts, net_sales: Floats) -> Floats | None:
    """(rows,) How much of each of a history's sales was returned, then or later. None if nothing was."""
    if (gross := sales_before_returns(as_history(request))) is None:
        return None
    written, sales = gross
    by_key = pd.Series(sales, row_keys(written, np.zeros(len(written), np.int64), complete=True))
    return np.fmax(by_key.reindex(keys).to_numpy() - net_sales, 0.0)


def _under_study_keys(rows: Rows, data: Data) -> Rows:
    """Return the rows with the study's names for its instance and item columns, if the file is the output of `decide`.

    That output calls them "instance", "item" or "key_<column>". Other files, and a history, are unchanged.
    """
    if data.history is not None:  # its instances may span several dates, and so cannot stand in for them
        return rows
    views = dict(rows.views)
    for printed, key in (("instance", data.instance), ("item", data.item)):
        for name in key:
            found = rows.find(printed if len(key) == 1 else f"key_{name}")
            if found and rows.find("decision") and not rows.find(name):
                views[name] = views[found]
    return replace(rows, views=views)


def _require(rows: Rows, columns: list[str] | tuple[str, ...], purpose: str) -> None:
    if absent := [name for name in columns if rows.find(name) is None]:
        raise InputError(
            f"There is no column {listing(absent)} in {rows.file()}. It {purpose}. "
            f"Add it, or rename one of {listing(rows.anchor.table.columns)}.",
            code="missing_column",
        )
