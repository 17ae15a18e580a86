"""What a study's data turned out to be. It is stored with the study, so that no page needs to read the files."""

from typing import Any

from pydantic import BaseModel


class PartSizes(BaseModel, frozen=True):
    """Numbers of instances. With folds, `test` covers them all, and the others are the last fold's."""

    train: int
    validation: int
    test: int


class DataSummary(BaseModel, frozen=True):
    instances: PartSizes
    rows: int
    layout: str | None
    items: tuple[int, int]  # the fewest and the most in an instance
    inputs: dict[str, str]  # each one's kind, such as "number" or "text"
    sequential: bool  # whether neighbouring instances may be alike
    trial: bool  # whether the targets are estimated from who was treated
    maximise: bool
    corrects: bool  # whether a decision can turn out infeasible
    period: str | None  # of a history, such as "week"
    folds: int
    last_fold_test: int | None = None  # not every stored study has it
    randomised: bool = True  # whether chance decided who was treated
    sold_out: int = 0  # of a retraining: the test instances whose sales stop at the plan's order

    def __getitem__(self, key: str) -> Any:
        return self.model_dump(mode="json")[key]
