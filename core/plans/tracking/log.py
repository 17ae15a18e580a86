"""Judging a plan that lists the same people period after period, by a holdout that lasts as long as the effect."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.arrays import Bools, Floats
from core.data.resting import short_of_people, without
from core.decisions.preparing import PreparedRequest
from core.plans.holdout import GROUPS
from core.plans.newer_data import RetrainingData
from core.plans.outcomes import TREATMENTS
from core.plans.record import Line, Record
from core.plans.track_record import TrackRecord
from core.plans.tracking.holdout import AgainstHoldout
from core.plans.tracking.own_log import with_recorded_lots
from core.rows.encoding import Kind
from core.rows.keys import positions

NOT_YET = (
    "No list is scored yet. Each one is, once the log covers all the periods for which its effect is counted."
)


class WithLastingHoldout(AgainstHoldout):
    def with_state(self, prepared: PreparedRequest, records: Iterable[Record]) -> PreparedRequest:
        """Rule out those whom an earlier list holds out, or gave a treatment from which they still rest."""
        barred = _barred(prepared := super().with_state(prepared, records), records)
        instances = without(prepared.instances, barred)
        eligible = {"eligible": instances.known["eligible"]}
        forecast, predicted = (
            replace(one, per_item={**one.per_item, **eligible})
            for one in (prepared.forecast, prepared.predicted)
        )
        others = (one for one in prepared.warnings if one.code != "few_eligible")
        return replace(
            prepared,
            instances=instances,
            to_decide=instances,
            forecast=forecast,
            predicted=predicted,
            warnings=[*others, *short_of_people(instances.known)],
        )

    def compared(self, record: Record, outcomes: Floats) -> dict[str, dict[str, Any]]:
        """Compare the two groups, and count the treatments that each had while the effect was counted."""
        groups, treatments = (
            super().compared(record, outcomes),
            np.nan_to_num(record.outcomes[TREATMENTS][:, 0]),
        )
        members = (record.decision != 0) & ~record.held_out, record.held_out
        return {
            name: groups[name] | {TREATMENTS: float(treatments[own].sum())}
            for name, own in zip(GROUPS, members, strict=True)
        }

    def lists_behind(self, lines: Sequence[Line]) -> float:
        """Those with an offer may be listed again while its effect is counted, and their outcomes hold that too."""
        treatments, known = (
            np.array([sum(line.groups[name][key] for line in lines) for name in GROUPS])
            for key in (TREATMENTS, "known")
        )
        offered, held_out = treatments / np.maximum(known, 1)
        return max(float(offered - held_out), 1.0)

    def summarise(self, record: TrackRecord) -> TrackRecord:
        return super().summarise(replace(record, sentence=NOT_YET))

    def retraining_data(
        self, newer: RetrainingData, read_lists: Callable[[], Sequence[Record]], kinds: Mapping[str, Kind]
    ) -> RetrainingData:
        return with_recorded_lots(newer.study, newer.files, read_lists())


def _barred(prepared: PreparedRequest, records: Iterable[Record]) -> Bools:
    """Mark the people to decide whom the plan's earlier `records`, latest first, rule out, (rows,)."""
    history, known = prepared.dataset.source.log_table, prepared.instances.known
    rows, names = history.log.take(prepared.part.rows), history.series.names
    log, now, rest = rows.log, int(rows.periods[0]), int(known["rest"][0]) if "rest" in known else 0
    barred = np.zeros(len(names) + 1, bool)  # the last is for those who are no longer in the file
    for record in records:
        period = history.series.clock.at(np.array([record.line.time], "datetime64[s]"))[0]
        if (since := now - period) > max(log.lasts, rest):
            break
        people = positions(record.items, names)
        # A pilot draws its lots anew each period, so that nobody in need waits long.
        if 0 < since <= log.lasts and record.by_lot is None:
            barred[people[record.held_out]] = True
        # The log says who was really treated, unless it has none of this list's treatments yet.
        listed = people[record.given != 0]
        if (
            0 < since <= rest
            and not np.isin(listed, log.people[(log.periods == period) & (log.arms > 0)]).any()
        ):
            barred[listed] = True
    return barred[rows.people]
