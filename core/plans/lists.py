"""Summing up each list of a plan in one `Line`, even where its items were recorded in parts, such as by region."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from core.plans.follow_up import LEAST_KNOWN
from core.plans.record import Line


def by_list(versions: Iterable[Line]) -> dict[str, list[Line]]:
    """Group the versions of a plan's lists by `Line.key`. Lists go by date, or else keep their order."""
    lists = defaultdict(list)
    for line in sorted(versions, key=lambda line: line.time or 0):
        lists[line.key].append(line)
    return dict(lists)


def current_lists(versions: Iterable[Line]) -> list[Line]:
    """Return one summary for each list that is not withdrawn.

    Where a list's items were recorded in several requests, such as by region, the versions in force are added up.
    """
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
    """Add up the summaries of a list that was recorded in several requests, each decided and scored by itself.

    The totals are over the `parts` that are scored, and are None if those hold under `LEAST_KNOWN` of the rows.
    """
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
    """Merge the `Line.groups`, such as "offered" and "held_out", of a list that was recorded in several requests.

    Counts are added up, and the lists of outcome statistics (`cells`) are joined.
    """
    groups: dict[str, dict[str, Any]] = {}
    for name, group in (entry for part in parts for entry in part.groups.items()):
        held = groups.get(name)
        groups[name] = {key: held[key] + value for key, value in group.items()} if held else group
    return groups


def _reach(scored: Sequence[Line]) -> dict[str, float]:
    """Add up `Line.reach` over the scored versions of one list: counts of sold-out items, and bounds on the gain.

    A figure that any version lacks is left out. A version has no bounds if the baseline did not decide it.
    """
    reaches = [part.reach for part in scored]
    return {
        name: sum(reach[name] for reach in reaches)
        for name, count in Counter(name for reach in reaches for name in reach).items()
        if count == len(reaches)
    }
