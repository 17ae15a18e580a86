"""The measures that the pages show, each with its name in plain words and its definition."""

from dataclasses import dataclass

from app.text import spread


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    unit: str
    meaning: str
    share: bool = False  # written as a percentage

    @property
    def axis(self) -> str:
        return f"{self.name} ({self.unit})"

    def write(self, mean: float, sd: float | None = None) -> str:
        return spread(mean, sd, self.share)


RELATIVE_REGRET = Metric(
    "relative_regret",
    "Relative regret",
    "% of the best",
    "How far each decision fell short of the best in hindsight, as a share of that best. Lower is better.",
    share=True,
)
NORMALIZED_REGRET = Metric(
    "normalized_regret",
    "Normalised regret",
    "% of the best",
    "How far all the decisions together fell short of the best in hindsight, as a share of it. Lower is better.",
    share=True,
)
REGRET = Metric(
    "regret",
    "Regret",
    "your units per decision",
    "How far a decision fell short of the best in hindsight, in the units of your data. Lower is better.",
)
DECISION_QUALITY = Metric(
    "decision_quality",
    "Decision quality",
    "0 random, 1 best",
    "Where the decisions lie between choosing at random, 0, and the best in hindsight, 1. Higher is better.",
)
GAIN = Metric(
    "gain",
    "Gain",
    "your units per decision",
    "How much more a decision achieved than choosing at random, in the units of your data. Higher is better.",
)
INFEASIBILITY = Metric(
    "infeasibility",
    "Infeasibility",
    "% of decisions",
    "The share of decisions that broke a constraint once the truth was known, and had to be corrected.",
    share=True,
)


def quality_metrics(trial: bool, optima_near_zero: bool) -> list[Metric]:
    """A trial shows one outcome per person, so it has no best in hindsight to measure from."""
    if trial:
        return [GAIN]
    shares = (
        [NORMALIZED_REGRET, RELATIVE_REGRET] if optima_near_zero else [RELATIVE_REGRET, NORMALIZED_REGRET]
    )
    return [*shares, REGRET, DECISION_QUALITY, GAIN]
