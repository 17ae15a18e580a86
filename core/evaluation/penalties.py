"""What a rare penalty could cost, although the test part shows it seldom or never."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from core.arrays import Bools, Floats

FEWEST_PENALTIES = 5  # with fewer corrected test decisions, a penalty counts as rare
# So many decisions miss a penalty that strikes one in a hundred less than one time in twenty.
FEWEST_UNPENALISED = 300


@dataclass(frozen=True)
class Corrections:
    """How many decisions broke a constraint under the true values and needed correction, with their regret."""

    decisions: int = 0
    corrected: int = 0
    regret: float = 0.0  # of the corrected decisions together

    @classmethod
    def of(cls, regret: Floats, corrected: Bools) -> Self:
        return cls(corrected.size, int(corrected.sum()), float(regret[corrected].sum()))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.decisions + other.decisions, self.corrected + other.corrected, self.regret + other.regret
        )


@dataclass(frozen=True)
class Penalty:
    """How often one method's decisions needed correction, and what that cost. The counts are means over its seeds."""

    size: float  # how much more regret a corrected decision has than another. 0 if none was seen
    in_test: float
    earlier: float  # in the training and validation parts
    earlier_decisions: float

    @classmethod
    def of(cls, regret: Floats, corrected: Bools, earlier: Sequence[Corrections]) -> Self:
        """Count how often a method's decisions broke a constraint and were corrected, and what one case costs.

        The arrays are (seeds, test instances). `earlier` has each seed's counts on the training and validation
        parts.
        """
        seeds, test, before = len(earlier), Corrections.of(regret, corrected), sum(earlier, Corrections())
        seen = test + before
        usual = 0.0 if corrected.all() else float(regret[~corrected].mean())
        size = max(seen.regret / seen.corrected - usual, 0.0) if seen.corrected else 0.0
        return cls(size, test.corrected / seeds, before.corrected / seeds, before.decisions / seeds)

    def is_unmeasured(self, other: Self, instances: int) -> bool:
        """Whether the test says too little about the penalty for breaking a constraint.

        That is so if neither method ever paid it, on too few decisions to rule out that this one would.
        """
        seen = self.in_test + self.earlier + other.in_test + other.earlier
        return not seen and instances + self.earlier_decisions < FEWEST_UNPENALISED

    def hidden_cost(self, other: Self, instances: int, tail: float) -> float:
        """Return an upper bound on the regret per decision from penalties that the test happened to miss.

        The bound fails with a chance of `tail`. A method that was never corrected is taken to pay as much for a
        correction as the `other` does. The result is 0 if the test has `FEWEST_PENALTIES` corrections or more.
        """
        from scipy.special import gammainccinv

        if self.in_test >= FEWEST_PENALTIES:
            return 0.0
        # Poisson's upper limits: the highest rate that a test could miss, and that the earlier parts allow.
        rate = gammainccinv(1, tail) / instances
        if self.earlier_decisions:
            rate = min(rate, gammainccinv(self.earlier + 1, tail) / self.earlier_decisions)
        return float(rate * (self.size or other.size))
