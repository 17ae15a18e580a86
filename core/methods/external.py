"""Predictions made elsewhere, scored like any other method's."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.instances import Features, Instances
from core.data.task import Task
from core.methods.method import Method, Situation, needs_no_stock
from core.options import File
from core.predictors.policy import Fit
from core.predictors.progress import Progress


@dataclass(frozen=True)
class ExternalPolicy:
    """A policy that looks its predictions up in a file."""

    file: str

    def predict(self, features: Features) -> Floats:
        return features.source.predictions(self.file, features.rows)

    def arrays(self) -> Arrays:
        return {}


class External(Method):
    name = "external"
    title = "Your own predictions"
    does = "decides on predictions that were made elsewhere"
    summary = "No training: predictions made elsewhere, matched to the study's rows by their keys."
    approach = "practice"
    needs_predictions = True

    predictions: Annotated[str, File()] = Field(
        title="Predictions", description="A table with the study's key columns and the predicted columns."
    )

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        return needs_no_stock(situation)

    def check(self, instances: Instances) -> None:
        ExternalPolicy(self.predictions).predict(instances.features)

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        return Fit(ExternalPolicy(self.predictions))

    def restore(self, arrays: Arrays) -> ExternalPolicy:
        return ExternalPolicy(self.predictions)
