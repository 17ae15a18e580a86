"""How often a board claims any difference in rank or ratio between simulated methods that are equal."""

from typing import NamedTuple

import numpy as np

from benchmarks.measure import table
from core.board.board import Board
from core.board.measurement import Measurement


class Design(NamedTuple):
    name: str
    draws: tuple[int, ...]  # of each problem
    methods: int = 6
    settings: int = 1  # that share each draw's data, and so its luck
    gaps: float = 0.0  # the chance that a rival does not fit a problem


DESIGNS = (
    Design("8 problems with 5 draws", (5,) * 8),
    Design("2 problems with 2 draws, 2 methods", (2, 2), methods=2),
    Design("20 problems with 1 draw", (1,) * 20),
    Design("1 problem with 3 draws, 2 methods", (3,), methods=2),
    Design("30 problems with 1 draw, 2 methods", (1,) * 30, methods=2),
    Design("10 draws beside 2 single studies", (10, 1, 1), methods=3),
    Design("2 draws of 4 problems beside 6 single studies", (2,) * 4 + (1,) * 6, methods=2),
    Design("10 problems with 4 settings on the same data", (1,) * 10, settings=4),
    Design("12 problems with 2 draws, 30% gaps", (2,) * 12, gaps=0.3),
)


def simulated(design: Design, rng: np.random.Generator, lead: float) -> Board:
    """Regrets are skewed, and the problems differ in size and noise. The last method's are less by the share `lead`."""
    found = []
    for problem, draws in enumerate(design.draws):
        size, noise = rng.lognormal(0, 2), rng.uniform(0.05, 0.4)
        fitting = [0, *np.flatnonzero(rng.random(design.methods - 1) >= design.gaps) + 1]
        for draw in range(draws):
            luck = rng.normal(0, 0.3) + rng.normal(0, noise, design.methods)
            regrets = size * rng.lognormal(luck, noise / 4, (design.settings, design.methods))
            regrets[:, -1] *= 1 - lead
            found += (
                Measurement(
                    f"{problem}", {"k": k}, f"{problem} {draw}", "", f"{m}", "done", {"regret": own[m]}
                )
                for k, own in enumerate(regrets.tolist())
                for m in fitting
            )
    return Board.of(found)


def claim_rate(design: Design, boards: int, lead: float = 0.0) -> float:
    rng = np.random.default_rng(0)
    rankings = (simulated(design, rng, lead).ranking for _ in range(boards))
    return (
        sum(
            any(one.ahead_of or not (one.low or 1) <= 1 <= (one.high or 1) for one in own) for own in rankings
        )
        / boards
    )


if __name__ == "__main__":
    rows = (
        [one.name, f"{claim_rate(one, 2_000):.1%}", f"{claim_rate(one, 500, 0.2):.0%}"] for one in DESIGNS
    )
    table("Boards with any claim", ["Design", "Equal methods", "One has 20% less regret"], rows)
