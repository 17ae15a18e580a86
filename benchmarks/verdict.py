"""How often the verdict is wrong, and how often it finds a real gain, on simulated studies.

python -m benchmarks.verdict
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.signal import lfilter

from core.arrays import Floats
from core.evaluation.interval import paired_interval
from core.evaluation.penalties import Corrections, Penalty

STUDIES, INSTANCES = 4_000, 100
# The default split has 100 validation instances to 100 test instances, and a run looks at 400 training instances.
EARLIER = 500
PENALTY = 50
Draw = Callable[[np.random.Generator, tuple[int, ...]], Floats]


def normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    return rng.standard_normal(shape)


def lognormal(sigma: float) -> Draw:
    """With a mean of 1."""
    return lambda rng, shape: rng.lognormal(-(sigma**2) / 2, sigma, shape)


def autocorrelated(r: float) -> Draw:
    def draw(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        shocks = rng.standard_normal(shape)
        shocks[..., 1:] *= np.sqrt(1 - r**2)
        return lfilter([1], [1, -r], shocks)

    return draw


def rare_penalty(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """A penalty of 50 deviations on 2% of the instances, with a mean of 0 overall."""
    return rng.standard_normal(shape) + PENALTY * (rng.random(shape) < 0.02) - 1


@dataclass(frozen=True)
class Case:
    baseline: Draw = normal
    rival: Draw = normal
    seed_effect: float = 0.0  # the deviation of a difference from seed to seed, in instance standard errors
    seeds: int = 5
    instances: int = INSTANCES
    inflation: float = 1.0  # of the variance of a mean, by autocorrelation
    earlier: int | None = None  # with a penalty: the training and validation instances on record


def dated(r: float) -> Case:
    return Case(autocorrelated(r), autocorrelated(r), inflation=(1 + r) / (1 - r))


PROMISED = {
    "normal": Case(),
    "lognormal, σ 1 for all": Case(lognormal(1), lognormal(1)),
    "lognormal, baseline σ 1 and rivals σ 0.5": Case(lognormal(1), lognormal(0.5)),
    "seed effect of 1 standard error": Case(seed_effect=1),
    "seed effect of 5 standard errors": Case(seed_effect=5),
    "autocorrelation 0.6": dated(0.6),
    "lognormal, baseline σ 0.5 and rivals σ 1": Case(lognormal(0.5), lognormal(1)),
    "autocorrelation 0.9": dated(0.9),
    "large penalty on 2% of instances": Case(rival=rare_penalty, earlier=EARLIER),
}
BEYOND = {
    "one seed, no seed effect": Case(seeds=1),
    "one seed, seed effect of 1": Case(seeds=1, seed_effect=1),
    "autocorrelation 0.6, 25 test instances": replace(dated(0.6), instances=25),
    "autocorrelation 0.9, 50 test instances": replace(dated(0.9), instances=50),
    "autocorrelation 0.9, 25 test instances": replace(dated(0.9), instances=25),
    "autocorrelation 0.9, 10 test instances": replace(dated(0.9), instances=10),
    "the penalty, 100 earlier instances": Case(rival=rare_penalty, earlier=100),
    "the penalty, no earlier instances": Case(rival=rare_penalty, earlier=0),
}


def penalty(regret: Floats, draw: Draw, earlier: int, rng: np.random.Generator) -> Penalty:
    """What a method's runs would record: `regret` on the test part, and more of the same draws before it."""
    before = draw(rng, (earlier,))
    return Penalty.of(regret, regret > PENALTY / 2, [Corrections.of(before, before > PENALTY / 2)])


def rates(case: Case, rivals: int, studies: int = STUDIES, seed: int = 0) -> tuple[float, float]:
    """The share of studies with any false call, and the share that find one rival's true gain.

    That gain is three standard errors of the mean difference, or four among five rivals.
    """
    rng = np.random.default_rng(seed + rivals)
    ours = case.rival(rng, (studies, rivals, 1, case.instances))
    theirs = case.baseline(rng, (studies, 1, 1, case.instances))
    differences = ours - theirs
    error = differences.std() * np.sqrt(case.inflation / case.instances)
    shifts = case.seed_effect * error * rng.standard_normal((studies, rivals, case.seeds, 1))
    gain = (3 if rivals == 1 else 4) * error
    false = found = 0
    for study in range(studies):
        penalties: list[tuple[Penalty, Penalty] | None] = [None] * rivals
        if case.earlier is not None:
            baseline = penalty(theirs[study, 0], case.baseline, case.earlier, rng)
            penalties = [(penalty(one, case.rival, case.earlier, rng), baseline) for one in ours[study]]
        intervals = [
            paired_interval(one, rivals, case.inflation > 1, penalties=pair)
            for one, pair in zip(differences[study] + shifts[study], penalties, strict=True)
        ]
        judged = [not (pair and pair[0].is_unmeasured(pair[1], case.instances)) for pair in penalties]
        false += any(interval.outcome != "unclear" for interval in compress(intervals, judged))
        # A constant gain moves the interval and leaves its width alone.
        found += judged[0] and intervals[0].high < gain
    return false / studies, found / studies


def main() -> None:
    print("| Case | False, 1 rival | False, 5 rivals | Found, 1 rival | Found, 5 rivals |")
    print("| --- | --- | --- | --- | --- |")
    for name, case in (PROMISED | BEYOND).items():
        (false_1, found_1), (false_5, found_5) = rates(case, 1), rates(case, 5)
        print(f"| {name} | {false_1:.1%} | {false_5:.1%} | {found_1:.0%} | {found_5:.0%} |")


if __name__ == "__main__":
    main()
