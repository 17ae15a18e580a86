"""The measures of a method's decisions, with their names and definitions. A `Scoring` says which of them apply."""

from dataclasses import dataclass

from core.evaluation.formats import spread


@dataclass(frozen=True)
class Metric:
    """A measure of decisions. `key` names it in the results, and the rest is for readers."""

    key: str
    name: str
    unit: str
    meaning: str
    share: bool = False  # written as a percentage
    more_is_better: bool = False
    amount: bool = False  # in the objective's units, so that a `Scale` applies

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
    "How far the decisions fell short of the best in hindsight. Lower is better.",
    amount=True,
)
DECISION_QUALITY = Metric(
    "decision_quality",
    "Decision quality",
    "0 random, 1 best",
    "Where the decisions lie between choosing at random, 0, and the best in hindsight, 1. Higher is better.",
    more_is_better=True,
)
GAIN = Metric(
    "gain",
    "Gain",
    "your units per decision",
    "How much more the decisions achieved than choosing at random. Higher is better.",
    amount=True,
    more_is_better=True,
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
