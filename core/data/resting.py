"""The rest after a treatment: the periods in which a person is not listed again."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats, sums
from core.data.instances import Instances
from core.data.parameters import KnownParameters
from core.errors import InputError, Key, Notice
from core.history.log.table import LogTable
from core.history.table.table import HistoryTable
from core.problems.batch import Parameters
from core.problems.side_constraints.limits import eligibility


def with_rest(known: KnownParameters, history: HistoryTable | None) -> KnownParameters:
    """Return the known parameters with everyone ruled out whom the log treated within the problem's `rest`."""
    if not np.any(rest := known.values.get("rest", 0)):
        return known
    if not isinstance(history, LogTable):
        raise InputError(
            Key("rest"),
            " needs a log of who was treated when: a trial with ",
            Key("history", table="data"),
            ".",
            code="not_applicable",
        )
    eligible = known.values.get("eligible", 1.0) * (history.log.waited > rest)
    return replace(known, values={**known.values, "eligible": eligible.astype(float)})


def without(instances: Instances, ruled_out: Bools) -> Instances:
    """Return the instances with some more people not eligible. `ruled_out` is (rows,)."""
    known = instances.known
    per_item = {**known.per_item, "eligible": eligibility(known) * ~ruled_out}
    return replace(instances, known=replace(known, per_item=per_item))


def places(known: Parameters) -> Floats:
    """Return how many people a list has room for, (instances,): its count, or as many as its budget buys.

    With several offers, that is at the price of the dearest.
    """
    if "budget" not in known:
        return np.minimum(known["k"] if "k" in known else known["share"] * known.sizes, known.sizes)
    costs = sums(known["costs"].reshape(known.offsets[-1], -1).max(axis=1), known.offsets)
    return known.sizes * np.divide(known["budget"], costs, out=np.ones(len(known)), where=costs > 0).clip(
        max=1
    )


def check_rest(known: Parameters, period: str) -> None:
    """Refuse a `rest` so long that the lists would run out of people."""
    if "rest" not in known or not (rest := int(known["rest"].max())):
        return
    room, people = np.median(places(known)), np.median(known.sizes)
    if (needed := room * (rest + 1)) > people:
        raise InputError(
            Key("rest", rest),
            f" leaves too few people. A list of {room:,.0f} each {period} then takes {needed:,.0f} different people, "
            f"and the log has about {people:,.0f}. Lower it to {max(int(people // room) - 1, 0)}, or shorten the list.",
            code="conflicting_options",
        )


def short_of_people(known: Parameters) -> Iterator[Notice]:
    """Warn if a `rest` leaves fewer people than the list to decide has room for."""
    if "rest" in known and (left := eligibility(known).sum()) < (room := np.floor(places(known).sum())):
        yield Notice(
            "few_eligible",
            f"The list has room for {room:,.0f}, but only {left:,.0f} can be listed. The others are resting, held out "
            "or not eligible.",
        )
