"""Sums up each list of a plan in one line, even where its items were recorded in parts, such as by region."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from core.plans.follow_up import LEAST_KNOWN
from core.plans.record import Line


def by_list(versions: Iterable[Line]) -> dict[str, list[Line]]:
    """Group versions by their list's key. The lists go by date, or else keep the order in which they come."""
    lists = defaultdict(list)
    for line in sorted(versions, key=lambda line: line.time or 0):
        lists[line.key].append(line)
    return dict(lists)


def current_lists(versions: Iterable[Line]) -> list[Line]:
    """Return one summary line for each list that is not withdrawn, adding up its parts that are in force."""
    lists = map(standing, by_list(versions).values())
    return [_joined(parts) for parts in lists if not parts[-1].withdrawn]


def standing(versions: Sequence[Line]) -> list[Line]:
    """Of one list's versions, return those in force or, if it is withdrawn, those that were in force until then."""
    in_force = [line for line in versions if not line.superseded]
    return in_force or [
        one for one in versions if one.withdrawn and one.superseded == versions[-1].superseded
    ]


def list_to_act_on(lines: Sequence[Line], today: date) -> Line:
    """Return the list that a user should act on today, which is usually the newest.

    If several dates were decided together, it is the next one to come. `lines` come from `current_lists`.
    """
    together = (line for line in lines if line.decided == lines[-1].decided and not line.known)
    coming = (
        line for line in together if line.time and datetime.fromtimestamp(line.time, UTC).date() >= today
    )
    return next(coming, lines[-1])


def _joined(parts: Sequence[Line]) -> Line:
    """Add up the parts of a list. Each was decided under limits of its own, and so was scored by itself."""
    if len(parts) == 1:
        return parts[0]
    rows, scored = sum(part.rows for part in parts), [part for part in parts if part.achieved is not None]
    if sum(part.rows for part in scored) < LEAST_KNOWN * rows:
        scored = []

    def total(figure: str) -> float | None:
        values = [getattr(part, figure) for part in scored]
        return sum(values) if values and None not in values else None

    same_gauges = [part for part in parts if part.run == parts[-1].run]
    shares = [(part.holdout, part.rows) for part in parts if part.holdout] or [(0.0, 1)]
    return replace(
        parts[-1],
        rows=rows,
        known=sum(part.known for part in parts),
        changed=any(part.changed for part in parts),
        inputs=_mean_readings(same_gauges),
        input_totals=_input_totals(same_gauges),
        suspects={name: cell for part in parts for name, cell in part.suspects.items()},
        holdout=round(float(np.average(np.array(shares)[:, 0], weights=np.array(shares)[:, 1])), 12),
        achieved=total("achieved"),
        baseline=total("baseline"),
        best=total("best"),
        groups=_groups(parts),
        reach=_reach(scored),
    )


def _mean_readings(parts: Sequence[Line]) -> dict[str, float]:
    rows = sum(part.rows for part in parts)
    return {name: sum(part.inputs[name] * part.rows for part in parts) / rows for name in parts[-1].inputs}


def _input_totals(parts: Sequence[Line]) -> dict[str, list[float]]:
    return {
        name: np.sum([part.input_totals[name] for part in parts], axis=0).tolist()
        for name in parts[-1].input_totals
    }


def _groups(parts: Sequence[Line]) -> dict[str, Any]:
    """Merge the parts' groups, by adding their counts and joining their lists of cells."""
    groups: dict[str, dict[str, Any]] = {}
    for name, group in (entry for part in parts for entry in part.groups.items()):
        held = groups.get(name)
        groups[name] = {key: held[key] + value for key, value in group.items()} if held else group
    return groups


def _reach(scored: Sequence[Line]) -> dict[str, float]:
    """Add up, over a list's parts, how many items sold out and the least and most that the plan can have gained.

    These are the keys of `Line.reach`. A part for which the baseline did not decide has no bounds on its gain, and
    then the whole list has none.
    """
    reaches = [part.reach for part in scored]
    return {
        name: sum(reach[name] for reach in reaches)
        for name, count in Counter(name for reach in reaches for name in reach).items()
        if count == len(reaches)
    }
