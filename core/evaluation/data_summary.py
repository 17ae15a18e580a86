"""What a study's data turned out to be. It is stored with the study, so that no page needs to read the files."""

from pydantic import BaseModel

from core.evaluation.log_summary import LogSummary


class PartSizes(BaseModel, frozen=True):
    """The number of instances in each part. With folds, `test` counts all folds, and the others the last."""

    train: int
    validation: int
    test: int


class DataSummary(BaseModel, frozen=True):
    """The size and shape of a study's data, as it was read."""

    instances: PartSizes
    rows: int
    layout: str | None
    items: tuple[int, int]  # the fewest and the most in an instance
    inputs: dict[str, str]  # each one's kind, such as "number" or "text"
    past_of: dict[
        str, str
    ] = {}  # for each input that a history builds from earlier values, the column that it reads
    sequential: bool  # whether neighbouring instances may be alike
    maximise: bool
    corrects: bool  # whether a decision can turn out infeasible
    period: str | None  # of a history, such as "week"
    folds: int
    last_fold_test: int  # how many instances the last fold tests
    sold_out: int = 0  # of a retraining: the test instances whose sales stop at the plan's order
    log: LogSummary | None = None  # if the data is a log of treatments
