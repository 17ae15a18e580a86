"""The measures of a method's decisions, with their names and definitions, and which of them comes first."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.evaluation.contenders import Entry
from core.evaluation.formats import spread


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
    "The share of decisions that broke a limit once the truth was known, and had to be corrected.",
    share=True,
)
BY_KEY = {
    metric.key: metric
    for metric in (RELATIVE_REGRET, NORMALIZED_REGRET, REGRET, DECISION_QUALITY, GAIN, INFEASIBILITY)
}


def quality_metrics(entries: Iterable[Entry], trial: bool) -> list[Metric]:
    """The measures of decision quality that mean something for a study.

    The first is its headline. That rests on totals, so it ranks the methods as the verdict does.
    """
    if trial:
        # A trial shows one outcome per person, so it has no best in hindsight to measure regret from.
        return [GAIN]
    # Where the best always costs 0, as with orders, regret cannot be a share of it.
    if not all(entry.outcomes.best.any() for entry in entries if entry.outcomes is not None):
        return [REGRET, NORMALIZED_REGRET, RELATIVE_REGRET, DECISION_QUALITY, GAIN]
    return [NORMALIZED_REGRET, RELATIVE_REGRET, REGRET, DECISION_QUALITY, GAIN]
