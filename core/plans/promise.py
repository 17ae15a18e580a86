"""Warnings that a plan does worse in use than in its study's test, whose results are its *promise*.

Results are taken per row, since a real list is often longer than the study's.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from core.errors import Notice, counted
from core.evaluation.formats import number
from core.evaluation.results import ROUNDING, Outcomes
from core.plans.drift import margin, skewness
from core.plans.follow_up import CHOSEN, TREATED, uneven_outcomes
from core.plans.holdout import Effect
from core.plans.record import Line
from core.plans.sold_out import with_sold_out_hidden

WINDOWS = (1, 3, 7, 28)  # how many of the latest instances are taken together
FALSE_ALARMS = 0.05 / 100 / len(WINDOWS)  # for each window, at each look
TOLERANCE = 0.25  # a result that is worse by less than this share is no warning, however certain
ADVICE = "Retrain the plan on newer data, or go back to an earlier run."


def regret_above_promise(
    lines: Sequence[Line], test: Outcomes, test_rows: float, sign: int
) -> Iterator[Notice]:
    """Yield a warning if the regret per row of the latest lists is clearly above that in the study's test.

    `lines` summarise one run's lists, oldest first. `test` has its outcomes on instances of about `test_rows` rows.
    `sign` is 1 to maximise and -1 to minimise. Where the plan sold out, its true regret is at least that on the
    sales, which is enough for an alarm.
    """
    scored = [line for line in lines if line.achieved is not None and not line.changed]
    if uneven_outcomes(scored, CHOSEN):
        return
    achieved, best, rows = np.array([[one.achieved, one.best, one.known] for one in scored]).reshape(-1, 3).T
    regrets, promised = sign * (best - achieved) / rows, test.regret / test_rows
    least = TOLERANCE * promised.mean() + ROUNDING * np.abs(test.best).mean()
    # A small test part understates the tail of regrets, so it counts as at least that of a lognormal.
    variation = promised.std() / (promised.mean() or 1)
    skew = max(skewness(promised), 3 * variation + variation**3)
    for window in WINDOWS:
        if window > len(scored) or len(promised) < 2:
            return
        deviation = promised.std(ddof=1) * math.sqrt(max(1, np.mean(test_rows / rows[-window:])))
        by_chance = margin(deviation, skew, window, len(promised), FALSE_ALARMS)
        # A test part that happened to hold no costly miss says too little about one to judge a few decisions.
        if regrets[-window:].mean() - promised.mean() > max(by_chance, least) and (deviation or window > 3):
            size, latest = rows[-window:].mean(), "decision" if window == 1 else counted(window, "decision")
            sold_out = any(line.sold_out for line in with_sold_out_hidden(scored)[-window:])
            yield Notice(
                "below_promise",
                f"Results have fallen below what the study promised. The latest {latest} fell short of the best "
                f"by {'at least ' * sold_out}{number(regrets[-window:].mean() * size)} on average, "
                f"where the study's test led to expect {number(promised.mean() * size)}. {ADVICE}",
            )
            return


def effect_below_promise(lines: Sequence[Line], test: Outcomes, test_rows: float) -> Iterator[Notice]:
    """Warn if the latest effect of a treatment is clearly below its effect in the study's test.

    The study's figure is itself an estimate, so its error counts too.
    """
    compared = [line for line in lines if line.known and line.holdout and not line.changed][-WINDOWS[-1] :]
    if len(test) < 2 or uneven_outcomes(compared, TREATED) or (effect := Effect.of(compared)) is None:
        return
    chosen = sum(line.groups[group]["size"] for line in compared for group in ("offered", "held_out"))
    promised = test.achieved / test_rows * sum(line.rows for line in compared) / chosen
    error = math.hypot((effect.high - effect.low) / 4, promised.std(ddof=1) / math.sqrt(len(promised)))
    if promised.mean() - effect.per_person > max(3 * error, TOLERANCE * abs(promised.mean())):
        yield Notice(
            "below_promise",
            f"Results have fallen below what the study promised. In the latest {counted(len(compared), 'list')} an "
            f"offer added {number(effect.per_person)} per person, where the study's test led to expect "
            f"{number(promised.mean())}. {ADVICE}",
        )
