"""Finding the recorded row that each outcome belongs to, so that none is counted twice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import InputError, Location, Notice, counted, listing
from core.plans.outcomes import ObservedOutcomes
from core.plans.record import Record
from core.plans.search import respelled, unescaped

# A person may be on several lists. An outcome goes to the list that comes first by these tests, in this order.
PREFERENCES = [
    "same_inputs",  # the row's inputs are those of that list
    "matched",  # that list holds the most of the file's rows
    "repeated",  # it already has exactly these outcomes, so the file is being scored again
    "waiting",  # it has none of them yet
    "whole",  # the file covers all of it
]


def with_outcomes(records: Sequence[Record], observed: ObservedOutcomes) -> tuple[list[Record], list[Notice]]:
    """Put a file's outcomes into the records. Returns those that changed, and the warnings."""
    pairs = _pairs(records, observed)
    updated, repeated, corrected = [], [], list[str]()
    for number, own in pairs.groupby("record"):
        record, before = records[int(str(number))], records[int(str(number))].outcomes
        outcomes = {}
        if observed.unkeyed_rows:
            _refuse_mixed_twins(record, own, observed)
        for name, values in observed.values.items():
            old = before.get(name, np.full((len(record.keys), values.shape[1]), np.nan))
            new, places = values[own["row"]], own["place"].to_numpy()
            outcomes[name] = old.copy()
            outcomes[name][places] = np.where(np.isnan(new), old[places], new)
            corrected += record.keys[(np.abs(outcomes[name] - old) > 0).any(axis=1)].tolist()
        returned = record.returns.copy()
        returned[own["place"]] = 0 if observed.returned is None else observed.returned[own["row"]]
        is_same = before and all(
            np.array_equal(before[name], outcomes[name], equal_nan=True) for name in outcomes
        )
        if is_same and np.array_equal(returned, record.returns):
            repeated.append(record.line.instance)
        else:
            updated.append(replace(record, outcomes=outcomes, returned=returned if returned.any() else None))
    return updated, list(_notices(observed, pairs, repeated if not updated else [], corrected))


def _pairs(records: Sequence[Record], observed: ObservedOutcomes) -> pd.DataFrame:
    """Match the file's rows to recorded rows.

    The columns are `row` in the file, `record`, and `place` among that record's rows. Each `row` appears at most
    once.
    """
    sizes = [len(record.keys) for record in records]
    recorded = pd.DataFrame(
        {
            "key": np.concatenate([record.keys for record in records]),
            "record": np.repeat(np.arange(len(records)), sizes),
            "place": np.concatenate([np.arange(size) for size in sizes]),
        }
    ).reset_index(names="at")
    given = pd.DataFrame({"key": observed.keys}).reset_index(names="row")
    pairs = given.merge(recorded, on="key")
    for spelling in () if observed.lines is None else (unescaped, respelled):
        if len(rest := given[~given["row"].isin(pairs["row"])]):
            free = recorded[~recorded["at"].isin(pairs["at"])]
            sides = [side.assign(key=spelling(side["key"].to_numpy())) for side in (rest, free)]
            alike = sides[0].merge(sides[1].drop_duplicates(["record", "key"], keep=False), on="key")
            pairs = pd.concat([pairs, alike], ignore_index=True)
    if pairs["row"].duplicated().any():
        pairs = _preferred(pairs, records, observed)
    if (twice := pairs["at"].duplicated(keep=False)).any() and observed.lines is not None:
        rows = pairs[twice].sort_values(["at", "row"])["row"].to_numpy()[:2]
        raise InputError(
            Location(observed.file),
            f", rows {observed.lines[rows[0]]} and {observed.lines[rows[1]]}: '{observed.written[rows[0]]}' has "
            "two outcomes for one decision. Keep one.",
            code="repeated_key",
        )
    return pairs


def _preferred(pairs: pd.DataFrame, records: Sequence[Record], observed: ObservedOutcomes) -> pd.DataFrame:
    """Return the matches in `pairs` with one list for each row of the file, chosen by `PREFERENCES`.

    A tie is refused as ambiguous. So is overwriting an outcome that another list may be waiting for.
    """
    given = np.hstack(list(observed.values.values()))
    blanks = [np.full((len(record.keys), given.shape[1]), np.nan) for record in records]
    held = np.vstack(
        [
            np.hstack([record.outcomes[name] for name in observed.values]) if record.outcomes else blank
            for record, blank in zip(records, blanks, strict=True)
        ]
    )[pairs["at"]]
    prints = np.concatenate([record.fingerprints for record in records])
    pairs = pairs.assign(
        same_inputs=prints[pairs["at"]] == observed.fingerprints[pairs["row"]],
        repeated=(held == given[pairs["row"]]).all(axis=1),
        waiting=np.isnan(held).all(axis=1),
        overwrites=(np.abs(held - given[pairs["row"]]) > 0).any(axis=1),
    )
    # A list that only fits best does not lose an outcome to one that another list may be waiting for.
    alike = pairs[pairs["same_inputs"] == pairs.groupby("row")["same_inputs"].transform("max")]
    waiting = alike[alike["waiting"]]
    for test in PREFERENCES:
        by_list = pairs.groupby("record")
        if test in ("repeated", "waiting"):
            pairs[test] = by_list[test].transform("all")
        elif test != "same_inputs":
            count = by_list["row"].transform("size")
            pairs[test] = (
                count if test == "matched" else count == np.array([*map(len, blanks)])[pairs["record"]]
            )
        pairs = pairs[pairs[test] == pairs.groupby("row")[test].transform("max")].copy()
    # Lists that already have these very outcomes are left as they are, so it does not matter which is meant.
    pairs = pairs[~(pairs["repeated"] & pairs["row"].duplicated())]
    pairs = pd.concat([pairs, waiting[waiting["row"].isin(pairs["row"][pairs["overwrites"]])]])
    if observed.unkeyed_rows and pairs["record"].nunique() > 1:
        raise InputError(
            Location(observed.file),
            " has rows that fit several lists, since the study has no key for an item. Give each list's outcomes "
            "in a file of their own, with that list's name as the label.",
            code="ambiguous",
        )
    if (unclear := pairs["row"].duplicated(keep=False)).any():
        row = pairs["row"][unclear].iloc[0]
        lists = [records[number].line.instance for number in pairs["record"][pairs["row"] == row]]
        raise InputError(
            Location(observed.file),
            f": '{observed.written[row]}' is on the lists {listing(lists)}, and the file does not show which is "
            "meant. Give that list's name as the label, or keep the list's inputs in the file.",
            code="ambiguous",
        )
    return pairs


def _refuse_mixed_twins(record: Record, pairs: pd.DataFrame, observed: ObservedOutcomes) -> None:
    """Refuse a reordered or shortened file of outcomes whose rows can be told apart only by their position.

    Those are rows with no key and the same inputs, which got different decisions.
    """
    is_in_order = pairs.sort_values("row")["place"].is_monotonic_increasing
    if (is_in_order and observed.unkeyed_rows >= len(record.keys)) or len(record.decision) != len(
        record.keys
    ):
        return
    fates = pd.DataFrame(
        {"inputs": record.fingerprints, "decision": record.decision, "held_out": record.held_out}
    )
    if fates.assign(baseline=record.baseline).drop_duplicates()["inputs"].duplicated().any():
        raise InputError(
            Location(observed.file),
            f" cannot be matched with '{record.line.instance}': some of its rows have the same inputs but got "
            "different decisions, and the study has no key for an item. Keep all the rows in the order in which "
            "they were decided, and leave unknown outcomes blank.",
            code="ambiguous",
        )


def _notices(
    observed: ObservedOutcomes, pairs: pd.DataFrame, repeated: list[str], corrected: list[str]
) -> Iterator[Notice]:
    file, unlisted = observed.file, np.setdiff1d(np.arange(len(observed.keys)), pairs["row"])
    if observed.lines is None and pairs.empty:
        yield Notice(
            "outcomes_unlisted", Location(file), " has no value yet for any date that this plan has decided."
        )
    if observed.lines is not None and len(unlisted):
        key = f" ('{written}')" if (written := observed.written[unlisted[0]]) else ""
        first = f"such as row {observed.lines[unlisted[0]]}{key}"
        if pairs.empty:
            raise InputError(
                Location(file),
                f" has outcomes only for rows that this plan never listed, {first}. Give the outcomes of rows "
                "that it has decided on, with the same keys or inputs. A list that was superseded takes none.",
                code="mismatch",
            )
        yield Notice(
            "outcomes_unlisted",
            Location(file),
            f" has outcomes for {counted(len(unlisted), 'row')} that this plan never listed, {first}. They are "
            "left out.",
        )
    if repeated:
        yield Notice(
            "already_scored",
            f"The outcomes in {file} were already in the record, under {listing(repeated, 3)}. "
            "Nothing is counted twice.",
        )
    if corrected:
        named = "" if observed.unkeyed_rows else f": {listing(corrected, 3)}"
        yield Notice(
            "outcomes_corrected",
            Location(file),
            f" gives another outcome than before for {counted(len(corrected), 'row')}{named}. The new ones count.",
        )
