"""What a log can show: where its treated and untreated overlap, and what would undo or settle a result."""

import math
from typing import Self

import numpy as np
from pydantic import BaseModel

from core.arrays import Floats, sums
from core.data.resting import places
from core.data.task import Task
from core.evaluation.formats import number, percent
from core.evaluation.interval import ERROR_RATE, POWER_QUANTILE, critical_t
from core.problems.side_constraints.limits import eligibility

BINS = 20  # of the chance of treatment
SAMPLE = 50_000  # rows, on which the spread is measured
ROOM = 1.25  # lists can differ only if the overlap holds at least so many times their length
FEWEST_TREATED = 30  # in the overlap
PILOT_SHARE = 0.5
WORTH_FINDING = 0.25  # the gain for each place on the list that a pilot is sized for, in spreads


class LogSummary(BaseModel, frozen=True):
    """The facts about a study's log that its verdict rests on."""

    people: float  # in a usual period
    places: float  # on a usual list
    longest: float  # the most people that a list can hold
    lasts: int
    overlap: float  # the share of the rows that can be judged
    can_tell: bool  # whether those are enough to tell one list from another
    spread: float  # the deviation of the sum of a person's next outcomes given the inputs, in the widest arm
    exposure: float  # the mean of 2 - pₐ - p₀, for the treatment a with the least chance. It is 1 with one treatment
    # For each of BINS ranges of the chance of treatment: the untreated rows, the treated, and the unjudged.
    counts: tuple[tuple[int, int, int], ...]

    @classmethod
    def of(cls, whole: Task) -> Self:
        features, known = whole.features, whole.instances.known
        assignment, rows = features.source.assignment, features.rows
        judged, chances, treated = (
            assignment.overlap[rows],
            assignment.chances[:, rows],
            assignment.arms[rows] > 0,
        )
        candidates = np.median(sums(judged * eligibility(known), known.offsets))
        room, running = float(np.median(places(known))), ~np.isnan(chances[0])
        bins = ((1 - chances[0, running]) * BINS).clip(0, BINS - 1).astype(int)
        counts = [np.bincount(bins, kind[running], BINS) for kind in (~treated, treated, ~judged)]
        everyone = whole.problem.solve(whole.instances.assume(np.ones_like(whole.targets))).values != 0
        return cls(
            people=float(np.median(known.sizes)),
            places=room,
            longest=float(everyone.sum() / len(whole)),
            lasts=features.source.log(rows).log.lasts,
            overlap=float(judged.sum() / max(running.sum(), 1)),
            can_tell=bool(
                candidates >= min(ROOM * room, np.median(known.sizes) / 2)
                and (treated & judged).sum() >= FEWEST_TREATED
            ),
            spread=_spread(whole),
            exposure=float((2 - chances[0] - chances[1:].min(axis=0))[judged].mean())
            if judged.any()
            else 1.0,
            counts=tuple(map(tuple, np.transpose(counts).astype(int).tolist())),
        )

    @property
    def is_uneven(self) -> bool:
        """Whether the rows' chances of treatment differ so much that their overlap is worth showing."""
        return self.overlap < 1 or sum(map(any, self.counts)) > 2

    def hidden_reason(self, gain: float) -> float:
        """Return the least factor Γ by which a hidden reason must change the odds of treatment to undo a `gain`.

        In the marginal sensitivity model (Tan 2006), such a reason reweights outcomes by 1/Γ to Γ. By Cauchy and
        Schwarz, that moves a person's benefit by at most `exposure` times `spread` times (Γ - 1) / √Γ. Two lists
        differ in at most twice `longest` people.
        """
        bias = gain / max(2 * self.longest * self.exposure * self.spread, 1e-300)
        return ((bias + math.sqrt(bias**2 + 4)) / 2) ** 2

    @property
    def pilot_gain(self) -> float:
        """The gain per list that `pilot_periods` are enough to prove."""
        return WORTH_FINDING * self.spread * self.places

    def pilot_periods(self, share: float) -> int:
        """Return how many periods a pilot must run to prove `pilot_gain` four times in five, giving `share` by lot.

        The worst case is taken, of a list with nobody from today's. Half the periods are tested, and the last lists'
        outcomes take `lasts` more.
        """
        lot = min(share * max(self.places, 1) / max(self.people - self.places, 1), 0.5)
        variance = (1 / (lot * (1 - lot)) + 1 / (share * (1 - share))) / max(self.places, 1)
        tested = variance * ((critical_t(99, ERROR_RATE / 2) + POWER_QUANTILE) / WORTH_FINDING) ** 2
        return 2 * max(math.ceil(tested), self.lasts + 1) + self.lasts

    def pilot_outlook(self, share: float, period: str | None) -> str:
        """Say how long a pilot takes, as in "With 50% of the places by lot, about 34 weeks would detect ..."."""
        return (
            f"With {percent(share, 0)} of the places given by lot, about {self.pilot_periods(share):,} {period}s would "
            f"detect a gain of {number(self.pilot_gain, 2, trailing_zeros=False)} per {period}, if there is one."
        )


def _spread(whole: Task) -> float:
    features = whole.features
    sample = np.random.default_rng(0).permutation(len(features.rows))[:SAMPLE]
    rows = features.source.log(features.rows[sample])
    ahead: Floats = rows.log.sums_ahead[rows.entries]
    design = np.column_stack([np.ones(len(sample)), rows.arms > 0, features.numbers[sample]])
    errors = ahead - design @ np.linalg.lstsq(design, ahead)[0]
    return max(float(errors[rows.arms == arm].std()) for arm in np.unique(rows.arms))
