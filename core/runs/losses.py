"""Where a run's regret arises: by item, group, weekday and hour, and in which decisions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, sums
from core.data.task import Task
from core.evaluation.results import Outcomes
from core.problems.batch import Decisions
from core.runs.replay import Replay

WORST = 10  # decisions that are listed
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Losses:
    """A run's regret in the test, shared out in each way that the data and the objective allow."""

    # By "item", "group", "weekday" or "hour": a table of `name`, `regret` per decision and its `fraction` of the whole.
    # A weekday's or an hour's regret is per decision that covers it.
    by: dict[str, pd.DataFrame]
    worst: pd.DataFrame  # instance, achieved, best, regret and fraction, largest regret first
    has_items: bool  # whether the objective is a sum over the items

    @classmethod
    def of(cls, replay: Replay, outcomes: Outcomes) -> Self:
        """Share out the stored `outcomes`. What needs the items comes from the `replay` of the last fold."""
        layout, parts = replay.stage.dataset.layout, _item_regrets(replay)
        by = {} if parts is None else dict(_by_items(replay, parts))
        if layout.times is not None:
            times = pd.to_datetime(
                pd.Series(layout.times, layout.names)[outcomes.instance].to_numpy(), unit="s"
            )
            by = dict(_by_times(times, outcomes.regret, np.arange(len(outcomes)))) | by
        frame = outcomes.frame()[["instance", "achieved", "best", "regret"]]
        worst = _with_shares(frame).nlargest(WORST, "regret")
        return cls(
            {key: one for key, one in by.items() if len(one) > 1},
            worst[worst["regret"] > 0],
            parts is not None,
        )


def _item_regrets(replay: Replay) -> Floats | None:
    """Return how much less each test item achieved than in the best decision, (items,), where that has a meaning."""
    test = replay.test
    if test.problem.ideal is not None or test.problem.variables() is not None:
        return None
    ours, best = (_item_objectives(test, decisions) for decisions in (replay.decisions, test.optimum))
    return None if ours is None or best is None else test.sign * (best - ours)


def _item_objectives(task: Task, decisions: Decisions) -> Floats | None:
    """Judge each item as an instance of its own, (items,). Return None unless that adds up to the true objectives."""
    truth = task.truth
    singly = np.arange(truth.offsets[-1] + 1)
    if len(decisions.values) != len(singly) - 1:
        return None
    alone = replace(
        truth, offsets=singly, per_instance={name: truth.by_item(name) for name in truth.per_instance}
    )
    try:
        parts = task.problem.outcome(Decisions.optimal(decisions.values, singly), alone).objective
    except (ValueError, IndexError):  # the problem needs all its items at once
        return None
    whole = task.problem.outcome(decisions, truth).objective
    adds_up = len(parts) == len(alone) and np.allclose(
        sums(parts, truth.offsets), whole, atol=1e-9 * abs(whole).max()
    )
    return parts if adds_up else None


def _by_items(replay: Replay, regrets: Floats) -> Iterator[tuple[str, pd.DataFrame]]:
    layout, truth, decisions = replay.stage.dataset.layout, replay.test.truth, len(replay.test)
    names = (
        np.tile(layout.items, decisions) if layout.item_names is None else layout.item_names[replay.part.rows]
    )
    starts = pd.Series(names).astype(str).str.extract(r"^(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?)")[0]
    times = pd.DatetimeIndex(pd.to_datetime(starts, format="ISO8601", errors="coerce"))
    if times.notna().all():  # the items are the periods of a schedule
        yield from _by_times(times, regrets, np.repeat(np.arange(decisions), np.diff(truth.offsets)))
    elif (
        len(names) == len(regrets) and len(set(names)) <= len(names) / 2
    ):  # only items that recur are worth naming
        yield (
            "item",
            _totals(names, regrets, decisions).sort_values("regret", ascending=False, ignore_index=True),
        )
    if "groups" in truth.per_item:
        yield "group", _totals(np.array(truth.labels)[truth["groups"]], regrets, decisions)


def _by_times(times: pd.DatetimeIndex, regrets: Floats, owners: Ints) -> Iterator[tuple[str, pd.DataFrame]]:
    """`owners` numbers the decision that each of the `regrets` belongs to."""

    def means(names: pd.Index) -> pd.DataFrame:
        totals = _totals(names, regrets, 1)
        return totals.assign(regret=totals["regret"] / pd.Series(owners).groupby(names).nunique().to_numpy())

    if times.day.nunique() > 1:  # months begin on any weekday
        days = means(times.day_of_week)
        yield "weekday", days.assign(name=[_WEEKDAYS[day] for day in days["name"]])
    yield "hour", means(times.strftime("%H:00"))


def _totals(names: np.ndarray | pd.Index, regrets: Floats, decisions: int) -> pd.DataFrame:
    frame = pd.DataFrame({"name": names, "regret": regrets / decisions})
    return _with_shares(frame.groupby("name", as_index=False).sum())


def _with_shares(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(fraction=frame["regret"] / (frame["regret"].sum() or np.nan))
