"""The periods ahead for the people in a log, simulated on a fitted model: with no treatment, and with two methods.

The test measures one changed treatment at a time. Only a model can say what a whole new way of choosing would do.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.instances import Instances
from core.data.parts import Part
from core.data.resting import without
from core.data.source import RowSource
from core.history.log.log import BLANK, LogRows
from core.history.log.table import LogTable
from core.predictors.dynamics import Dynamics
from core.runs.prepare import PreparedStudy
from core.runs.replay import Replay
from core.runs.score import decisions_of
from core.runs.what_if import Seeds

PERIODS, MOST_PEOPLE = 16, 5_000
TIMES = {"Never": 0, "Once": 1, "2 or 3 times": 2, "4 times or more": 4}  # each with its least


@dataclass(frozen=True)
class Outlook:
    """What a fitted model expects of the next PERIODS. The columns are none, theirs and ours."""

    outcomes: pd.DataFrame  # the mean outcome in each period, from now
    reached: pd.DataFrame  # the share of the people who are treated as often as each of TIMES
    outcome: str  # its column's name
    is_share: bool  # whether it is 0 or 1

    @classmethod
    def of(cls, prepared: PreparedStudy, ours: Seeds, theirs: Seeds) -> Self | None:
        """Simulate two methods, each by its first seed. None unless the data is a log that can tell them apart."""
        if not (prepared.summary.log and prepared.summary.log.can_tell) or ours.scenarios or theirs.scenarios:
            return None
        replays = {"theirs": Replay(prepared, theirs.policies[0]), "ours": Replay(prepared, ours.policies[0])}
        people = _People.of(replays["ours"])
        outcomes, reached = {}, {}
        for name, replay in {"none": None, **replays}.items():
            means, treated = zip(*people.simulate(replay), strict=True)
            often = np.searchsorted(list(TIMES.values()), np.sum(treated, axis=0), side="right") - 1
            outcomes[name], reached[name] = means, np.bincount(often, minlength=len(TIMES)) / len(often)
        table = people.table
        return cls(
            pd.DataFrame(outcomes),
            pd.DataFrame(reached, list(TIMES)),
            table.quantity.columns[0],
            table.log.log.is_binary,
        )


@dataclass(frozen=True)
class _People:
    """A sample of the people in a study's newest period, and how each one's outcome moves."""

    table: LogTable
    instances: Instances  # they are one, with its share of the limits, and with nobody resting
    rest: float
    steps: Floats  # (arms, 2, people) `Dynamics.steps`. A person keeps these, whatever happens later
    dynamics: Dynamics
    surprises: Floats  # the model's errors on real rows

    @classmethod
    def of(cls, replay: Replay) -> Self:
        stage, rng = replay.stage, np.random.default_rng(0)
        dataset, test, table = stage.dataset, stage.fold.test, stage.dataset.source.log_table
        newest = test.rows[test.offsets[-2] :]
        rows = np.sort(rng.permutation(newest)[:MOST_PEOPLE])
        part = Part(rows, np.array([0, len(rows)]), test.names[-1:])
        known = dataset.known(stage.template.changed({"rest": None})).of(part, len(newest))
        instances = replace(replay.test.instances, features=stage.encoded.features(part), known=known)
        rests = replay.test.instances.known.per_instance.get("rest", [0])

        dynamics = Dynamics.fitted(stage.encoded.features(stage.fold.whole), instances.outputs + 1, rng)
        real = table.log.take(rows)
        expected = dynamics.following(instances.features)[real.arms, np.arange(len(rows))]
        errors = real.next_outcomes - (dynamics.ends[0] + dynamics.unit * expected)
        surprises = errors[~np.isnan(errors)] - np.nanmean(errors)
        return cls(table, instances, rests[-1], dynamics.steps(instances.features), dynamics, surprises)

    def simulate(self, replay: Replay | None) -> Iterator[tuple[float, np.ndarray]]:
        """Yield each period's mean outcome and whom a method then treats, (people,). Every method has the same luck."""
        start, rng = self.table.log.take(self.instances.features.rows), np.random.default_rng(1)
        whole, people, period, outcomes = start.log, start.people, int(start.periods[0]), start.states
        log = whole.take(np.isin(whole.people, people) & (whole.periods < period))
        mean = float(outcomes.mean())
        for now in range(period, period + PERIODS):
            undecided = log.with_period(now, people, outcomes, np.full(len(people), BLANK))
            rows = LogRows(undecided, np.flatnonzero(undecided.periods == now))
            arms = self._decide(replay, rows) if replay else np.zeros(len(people), int)
            log = log.with_period(now, people, outcomes, arms)
            yield mean, arms > 0
            outcomes, mean = self._next(outcomes, arms, rng)

    def _decide(self, replay: Replay, now: LogRows) -> Ints:
        features, stage = self.instances.features, replay.stage
        inputs = [*(one.take(features.rows) for one in stage.dataset.inputs), *self.table.own_past(now)]
        numbers, codes = stage.encoder.encode(inputs, np.arange(len(features.rows)))
        study = {field.name: getattr(stage.dataset.source, field.name) for field in fields(RowSource)}
        source = _SimulatedSource(**study, rows=features.rows, now=now)
        seen = replace(features, numbers=numbers, codes=codes, source=source)
        instances = without(replace(self.instances, features=seen), now.waited <= self.rest)
        return decisions_of(replay.test.problem, replay.policy, instances, None).values.astype(int)

    def _next(self, outcomes: Floats, arms: Ints, rng: np.random.Generator) -> tuple[Floats, float]:
        """Draw each person's next outcome. Returns those, and the mean that was expected of them."""
        low, high = self.steps[arms, :, np.arange(len(arms))].T
        ends, seen = self.dynamics.ends, self.table.log.log.states
        expected = ends[0] + self.dynamics.unit * low + (outcomes - ends[0]) * (high - low).clip(-1, 1)
        if self.dynamics.is_logistic:
            return 1.0 * (rng.random(len(arms)) < expected), float(expected.mean())
        drawn = (expected + rng.choice(self.surprises, len(arms))).clip(seen.min(), seen.max())
        return drawn, float(drawn.mean())


@dataclass(frozen=True, kw_only=True)
class _SimulatedSource(RowSource):
    """A study's rows as a rule sees them in a simulated period: with the outcomes and treatments of that period."""

    rows: Ints  # sorted
    now: LogRows  # one for each

    def log(self, rows: Ints) -> LogRows:
        return self.now.take(np.searchsorted(self.rows, rows))

    def columns(self, names: tuple[str, ...], rows: Ints) -> Floats:
        values, find = super().columns(names, rows), self.layout.rows.find
        is_outcome = find(names[0]) == find(self.log_table.quantity.columns[0])
        return np.broadcast_to(self.log(rows).states[:, None], values.shape) if is_outcome else values
