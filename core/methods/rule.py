"""Today's practice as a baseline: a column of the data stands in for the prediction, with no training."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.instances import Features, Instances
from core.data.task import Task
from core.errors import InputError, listing, suggestion
from core.methods.method import Method, Situation, needs_no_stock
from core.options.names import folded
from core.predictors.policy import Fit
from core.predictors.progress import Progress
from core.rows.options import Columns


@dataclass(frozen=True)
class RulePolicy:
    """A policy that reads its predictions from a column of the data."""

    column: tuple[str, ...]
    direction: float
    blank: Floats  # (outputs,) what a blank counts as
    lift: float
    offered: Floats  # (outputs,) 1, or 0 for an offer that the rule never gives

    def predict(self, features: Features) -> Floats:
        values = features.source.columns(self.column, features.rows)
        values = self.lift + self.direction * np.where(np.isnan(values), self.blank, values)
        # The other offers count as losses. At 0, a cheap one would be handed out just to fill a quota.
        return np.where(self.offered > 0, values, -np.abs(self.lift + self.direction * self.blank))

    def arrays(self) -> Arrays:
        return {"blank": self.blank, "lift": np.array(self.lift), "offered": self.offered}


class Rule(Method):
    name = "rule"
    title = "Today's rule"
    does = "goes by a figure that is already in the data, and learns nothing"
    summary = "No training: a column that you already go by, such as this year's visits, is the prediction."
    approach = "practice"
    preferred_baseline = True

    column: Columns = Field(
        min_length=1,
        title="Column",
        description="The column that stands in for the prediction, or one for each predicted column.",
    )
    better: Literal["higher", "lower"] = Field(
        "higher",
        title="First come those with",
        description="lower: the column is a ranking in which small numbers come first, so it is negated.",
    )
    offer: str | None = Field(
        None,
        title="Offer",
        description="With several offers: the only one that the rule gives. By default, one column stands for "
        "them all, so the cheapest is given.",
    )

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        return needs_no_stock(situation)

    def check(self, instances: Instances) -> None:
        self._values(instances)
        self._offered(instances)

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        values = self._values(train.instances)
        least, most = np.nanmin(values), np.nanmax(values)
        # Negated ranks would all be losses, and a budget that need not be spent would buy nothing.
        lift = least + most if self.better == "lower" and least >= 0 else 0.0
        learned = {"blank": np.nanmean(values, axis=0), "lift": np.array(lift)}
        return Fit(self.restore(learned | {"offered": self._offered(train.instances)}))

    def restore(self, arrays: Arrays) -> RulePolicy:
        direction = 1.0 if self.better == "higher" else -1.0
        return RulePolicy(self.column, direction, arrays["blank"], float(arrays["lift"]), arrays["offered"])

    def _offered(self, instances: Instances) -> Floats:
        """(outputs,) 1 for each offer that the rule may give, and 0 for the others."""
        offers = instances.unknowns[0].alternatives
        if self.offer is None:
            return np.ones(instances.outputs)
        if folded(self.offer) not in map(folded, offers):
            advice = (
                suggestion(self.offer, offers) if offers else "This problem has no offers, so leave it out."
            )
            raise InputError(
                f"The rule '{self.label}' gives '{self.offer}', which is no offer. {advice}",
                code="unknown_name",
            )
        return np.array([folded(offer) == folded(self.offer) for offer in offers], dtype=np.float64)

    def _values(self, instances: Instances) -> Floats:
        values = instances.features.source.columns(self.column, instances.features.rows)
        if blank := [name for name, held in zip(self.column, values.T, strict=False) if np.isnan(held).all()]:
            raise InputError(
                f"The rule '{self.label}' has nothing to go by: {listing(blank)} is blank in a whole part "
                "of the split. Fill it in, or choose another column.",
                code="no_data",
            )
        return values
