"""The figures of the paper's Tables 1 to 4."""

from dataclasses import dataclass
from typing import TypeAlias

PENALTIES = (1, 5, 10)

Figures: TypeAlias = tuple[tuple[float, float], ...]  # the mean and the deviation at each penalty


@dataclass(frozen=True)
class Published:
    table: str
    problem: str
    size: tuple[int, ...]  # items, or products and sets
    baseline: str  # our name for the method that this table calls PFL
    pfl: dict[str, Figures]  # by metric
    sfge: dict[str, Figures]


def _columns(regret: Figures, infeasibility: Figures) -> dict[str, Figures]:
    return {"relative_regret": regret, "infeasibility": infeasibility}


KNAPSACK_50 = Published(
    "1",
    "knapsack 50",
    (50,),
    "pfl",
    _columns(((0.119, 0.014), (0.259, 0.046), (0.435, 0.091)), ((0.33, 0.05),) * 3),
    _columns(((0.103, 0.019), (0.187, 0.069), (0.235, 0.078)), ((0.23, 0.06), (0.05, 0.03), (0.03, 0.03))),
)
COVER_5 = Published(
    "2",
    "set cover 5 x 25",
    (5, 25),
    "mle",
    _columns(((1.18, 0.62), (7.27, 4.20), (17.8, 13.3)), ((0.63, 0.11),) * 3),
    _columns(((0.850, 0.264), (2.53, 0.53), (3.47, 1.73)), ((0.55, 0.27), (0.23, 0.11), (0.12, 0.06))),
)
KNAPSACK_75 = Published(
    "3",
    "knapsack 75",
    (75,),
    "pfl",
    _columns(((0.115, 0.017), (0.247, 0.048), (0.440, 0.091)), ((0.31, 0.05),) * 3),
    _columns(((0.114, 0.014), (0.214, 0.058), (0.251, 0.064)), ((0.20, 0.04), (0.04, 0.02), (0.03, 0.02))),
)
COVER_10 = Published(
    "4",
    "set cover 10 x 50",
    (10, 50),
    "mle",
    _columns(((2.35, 0.85), (12.17, 4.73), (22.41, 7.90)), ((0.98, 0.01),) * 3),
    _columns(((1.94, 0.50), (4.87, 1.15), (7.08, 1.29)), ((0.94, 0.05), (0.64, 0.08), (0.54, 0.14))),
)
PUBLISHED = (KNAPSACK_50, COVER_5, KNAPSACK_75, COVER_10)
