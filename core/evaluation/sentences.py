"""Names and gains as the verdict's sentence writes them."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.errors import counted
from core.evaluation.formats import number


@dataclass(frozen=True)
class GainFormat:
    """Writes gains over the baseline in a study's own terms."""

    maximise: bool = True
    units: str = ""  # the user's words, such as "people kept in the programme"
    whole_amounts: bool = False  # as in `Scoring`
    has_regret: bool = True  # as in `Scoring`

    def write(self, *gains: float) -> tuple[list[str], str]:
        """Return gains per decision as text, and the words that follow them, such as "per decision".

        Amounts in a user's own units are often people, who do not come in fractions. They are written
        as whole numbers, for as many decisions as it takes to give the first gain two digits.
        """
        if not (self.units or self.whole_amounts):
            return [number(gain) for gain in gains], "per decision"
        decisions = 10 ** max(0, 1 - math.floor(math.log10(gains[0])))
        rate = "per decision" if decisions == 1 else f"per {decisions:,} decisions"
        return [f"{gain * decisions:,.0f}" for gain in gains], f"{self.units} {rate}".strip()

    def gain(self, gain: float, least: float, most: float | None, achieved: Floats) -> str:
        """Word what a better method gains or saves. `achieved` is the baseline's objective on each instance."""
        (figure, low, high), rate = self.write(gain, least, most or gain)
        verb = "is ahead by" if self.units else "gains" if self.maximise else "saves"
        likely = f"at least {low}" if most is None else f"between {low} and {high}"
        return f"it {verb} {figure} {rate}{self._share(gain, achieved)}, and very likely {likely}"

    def standing(self, difference: float, share: float | None) -> str:
        """Word a difference in regret, such as "ahead by 1.20 per decision (12% closer to the best in hindsight)"."""
        if not difference:
            return "level"
        (figure,), rate = self.write(abs(difference))
        said = f"{'ahead' if difference < 0 else 'behind'} by {figure} {rate}"
        return f"{said} ({regret})" if (regret := self.regret_change(share)) else said

    def regret_change(self, share: float | None) -> str | None:
        """Word a change in total regret, such as "12% closer to the best in hindsight". None if there is none."""
        if not (self.has_regret and share):
            return None
        return f"{number(100 * abs(share), 2)}% {'closer to' if share < 0 else 'further from'} the best in hindsight"

    def _share(self, gain: float, achieved: Floats) -> str:
        # A share of a total that is negative, or that may well be 0, would mislead.
        if achieved.mean() <= 2 * achieved.std() / np.sqrt(len(achieved)):
            return ""
        share, total = gain / achieved.mean(), "achieves" if self.maximise else "costs"
        if share >= 1:
            return f" ({number(share, 2)} times what the baseline {total})"
        return f" ({number(100 * share, 2)}% of what the baseline {total})"


def named(name: str, scenarios: int | None = None) -> str:
    """Return a method's name in quotation marks, with its number of scenarios."""
    return f"“{name}”" if scenarios is None else f"“{name}” with {counted(scenarios, 'scenario')}"
