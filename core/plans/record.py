"""What a plan keeps of one instance. No column of the user's file is kept but its keys and the problem's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from core.arrays import Arrays, Bools, Floats, Ints, Texts, prefixed, unprefixed
from core.evaluation.archive import pack, unpack
from core.plans import identity
from core.problems.batch import Parameters

_OPTIONAL = ("baseline", "uneven_lots", "returned", "by_lot", "lot_chances")  # of a record's arrays


@dataclass(frozen=True)
class Line:
    """A summary of one version of a list. It is small, so that a plan's whole record can be read at once."""

    key: str  # the same whenever this instance is decided
    instance: str  # its name, for readers
    run: int  # the one that decided
    decided: str  # when, in ISO form
    time: int | None  # the instance's own date, in seconds
    digest: str  # of its rows, whatever their order
    rows: int
    changed: bool  # whether a number of the problem was changed for this decision
    inputs: Mapping[str, float]  # the readings of the gauges that watch for drift
    version: int = 1  # among the list's. Items that are added to a list are a version too
    superseded: str | None = None  # when it went out of force
    withdrawn: bool = False  # whether a user withdrew it then. Otherwise another version took its place
    labelled: bool = False  # whether a user gave the list its name
    former_names: Sequence[str] = field(default_factory=list)  # those that it had before it was renamed
    # By gauge, to quote in a warning: the sum of the values before clipping, and how many were not blank.
    input_totals: Mapping[str, Sequence[float]] = field(default_factory=dict)
    # By input: a cell that may be mistyped, for a warning of drift to name. See `suspect_cells`.
    suspects: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # What was set, and as `skip` how many items were left out.
    choices: Mapping[str, Any] = field(default_factory=dict)
    past: str = ""  # of a history: a digest of the inputs that were built from the rows before
    holdout: float = 0.0  # the share that was held out
    known: int = 0  # how many rows have an outcome
    achieved: float | None = None
    baseline: float | None = None
    best: float | None = None
    groups: Mapping[str, Any] = field(default_factory=dict)  # see `compare_groups` and `favoured_groups`
    reach: Mapping[str, float] = field(default_factory=dict)  # see `sold_out.reach_of`

    @property
    def id(self) -> tuple[str, int]:
        """What tells this version from all the plan's others."""
        return self.key, self.version

    @property
    def sold_out(self) -> int:
        """How many of its items sold out, so that their outcomes are only lower bounds on demand."""
        return int(self.reach.get("at", 0))

    @property
    def is_scored(self) -> bool:
        return self.achieved is not None or self.sold_out > 0

    def unscored(self) -> Self:
        return replace(self, achieved=None, baseline=None, best=None, reach={})


@dataclass(frozen=True)
class Record:
    """One version of a list in full: its rows' keys, the problem's numbers, the decisions and the outcomes."""

    line: Line
    keys: Texts  # (rows,) by which a file of outcomes finds each row
    items: Sequence[str]  # their names as written, or for a wide file those of its columns
    fingerprints: Ints  # (rows,) of the inputs, which tell one person's rows in different lists apart
    setup: Mapping[str, Any]  # `changes`, `items` and `columns` to build the problem again, and `reading`
    forecast: Parameters  # the known parameters, and the predictions in place of the others
    decision: Floats  # (variables,) before any holdout
    baseline: Floats | None  # (variables,) what the study's baseline would have decided
    held_out: Bools  # (rows,)
    outcomes: Arrays = field(default_factory=dict)  # by predicted parameter: (rows, width), NaN if unknown
    # (rows,) The chances to be held out, where quotas moved them from the share.
    uneven_lots: Floats | None = None
    returned: Floats | None = None  # (rows,) what was sold too, but has been taken off the outcomes
    by_lot: Bools | None = None  # (rows,) in a pilot: those who were not on the list, and got a place by lot
    lot_chances: Floats | None = None  # (rows,) each one's chance of that

    @property
    def given(self) -> Floats:
        """(variables,) The decisions to carry out, after any holdout or pilot."""
        if not self.line.holdout:
            return self.decision
        return self.decision * ~self.held_out + (0 if self.by_lot is None else self.by_lot)

    @property
    def lots(self) -> Arrays:
        """The columns that say what the lots gave, each (rows,). There are none without a holdout."""
        columns = {"holdout": self.held_out, "by_lot": self.by_lot} if self.line.holdout else {}
        return {name: values.astype(int) for name, values in columns.items() if values is not None}

    @property
    def all_chances(self) -> Floats:
        """(rows,) Each row's chance of being treated, on the list or by a pilot's lot."""
        return self.chances + (0 if self.lot_chances is None else self.lot_chances)

    @property
    def known(self) -> Bools:
        """(rows,) Whether all of each row's outcomes are known."""
        if not self.outcomes:
            return np.zeros(len(self.keys), bool)
        return ~np.isnan(np.hstack(list(self.outcomes.values()))).any(axis=1)

    @property
    def returns(self) -> Floats:
        """(rows,) How much of each row's sales the customers returned, with 0 where they returned nothing."""
        return np.zeros(len(self.keys)) if self.returned is None else self.returned

    @property
    def chances(self) -> Floats:
        """(rows,) Each row's chance of being treated, given the holdout. It is 0 for those who were not chosen."""
        return (self.decision != 0) * (
            1 - (self.line.holdout if self.uneven_lots is None else self.uneven_lots)
        )

    @property
    def whole_rows(self) -> Ints:
        return identity.whole_rows(self.keys, self.fingerprints)

    def to_bytes(self) -> bytes:
        """Return the record as the bytes of an archive, without its summary `line`, which is stored beside it."""
        description = {
            "keys": list(self.keys),
            "items": list(self.items),
            "setup": self.setup,
            "labels": self.forecast.labels,
        }
        arrays = {
            "fingerprints": self.fingerprints,
            "offsets": self.forecast.offsets,
            "decision": self.decision,
            "held_out": self.held_out,
            **{name: held for name in _OPTIONAL if (held := getattr(self, name)) is not None},
            **prefixed("item.", dict(self.forecast.per_item)),
            **prefixed("instance.", dict(self.forecast.per_instance)),
            **prefixed("outcome.", self.outcomes),
        }
        return pack(description, arrays)

    @classmethod
    def from_bytes(cls, line: Line, content: bytes) -> Self:
        stored, arrays = unpack(content)
        per_item, per_instance = unprefixed("item.", arrays), unprefixed("instance.", arrays)
        return cls(
            line,
            np.array(stored["keys"], dtype=object),
            stored["items"],
            arrays["fingerprints"],
            stored["setup"],
            Parameters(arrays["offsets"], per_item, per_instance, tuple(stored["labels"])),
            arrays["decision"],
            held_out=arrays["held_out"],
            outcomes=unprefixed("outcome.", arrays),
            **{name: arrays.get(name) for name in _OPTIONAL},
        )
