"""The results of a run: its metrics, and the outcomes on each test instance that they come from."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Texts
from core.evaluation.archive import pack, unpack
from core.evaluation.penalties import Corrections

METRICS = (
    "regret",
    "relative_regret",
    "normalized_regret",
    "zero_optimum",
    "infeasibility",
    "decision_quality",
    "gain",
    "mse",
    "validation_regret",
    "unproven",
    "max_gap",
    "train_seconds",
    "inference_seconds",
    "highs_seconds",
    "solves",
    "epochs",
)
ROUNDING = 1e-9  # objectives closer than this share of their usual size count as equal


@dataclass(frozen=True)
class GroupOutcomes:
    """The test's totals, shared out among groups of rows such as schools. Each array is (groups,)."""

    sizes: Floats  # in instances
    achieved: Floats
    random: Floats

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def joined(cls, folds: Sequence[Self]) -> Self:
        return cls(*np.sum([astuple(fold) for fold in folds], axis=0))


@dataclass(frozen=True)
class Outcomes:
    """What a run's decisions achieved on the test part, beside the best in hindsight and a random decision.

    Each array is (test instances,).
    """

    instance: Texts
    best: Floats
    achieved: Floats
    random: Floats
    regret: Floats
    corrected: Bools
    gap: Floats  # the larger of the gaps behind `best` and `achieved`
    # On the last fold's validation and training parts.
    earlier: Corrections = field(default_factory=Corrections)
    groups: GroupOutcomes | None = None  # where the instances are not independent as they are

    def __len__(self) -> int:
        return len(self.instance)

    @classmethod
    def joined(cls, folds: Sequence[Self]) -> Self:
        columns = {name: np.concatenate([vars(fold)[name] for fold in folds]) for name in folds[0]._columns()}
        groups = [fold.groups for fold in folds if fold.groups]
        return cls(
            **columns, earlier=folds[-1].earlier, groups=GroupOutcomes.joined(groups) if groups else None
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        description, arrays = unpack(content)
        earlier = Corrections(**description["earlier"])
        groups = GroupOutcomes(*arrays.pop("groups")) if "groups" in arrays else None
        return cls(np.array(description["instance"], dtype=object), **arrays, earlier=earlier, groups=groups)

    def to_bytes(self) -> bytes:
        arrays = self._columns() | ({"groups": np.array(astuple(self.groups))} if self.groups else {})
        return pack({"instance": list(arrays.pop("instance")), "earlier": asdict(self.earlier)}, arrays)

    def take(self, instances: slice) -> Self:
        columns = {name: values[instances] for name, values in self._columns().items()}
        return type(self)(**columns, earlier=self.earlier, groups=self.groups)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._columns())

    def _columns(self) -> dict[str, np.ndarray]:
        return {name: value for name, value in vars(self).items() if name not in ("earlier", "groups")}

    def metrics(self, maximise: bool) -> dict[str, float | int | None]:
        sign, size = (1 if maximise else -1), np.abs(self.best)
        counted = size > ROUNDING * size.mean()
        gain = sign * float((self.achieved - self.random).mean())
        possible_gain = sign * float((self.best - self.random).mean())
        return {
            "regret": float(self.regret.mean()),
            "relative_regret": float((self.regret[counted] / size[counted]).mean())
            if counted.any()
            else None,
            "normalized_regret": float(self.regret.sum() / size.sum()) if counted.any() else None,
            "zero_optimum": int((~counted).sum()),
            "infeasibility": float(self.corrected.mean()),
            "decision_quality": gain / possible_gain if possible_gain > ROUNDING * size.mean() else None,
            "gain": gain,
            "unproven": int((self.gap > 0).sum()),
            "max_gap": float(self.gap.max()),
        }


@dataclass(frozen=True)
class Result:
    """What one run achieved on the test part with one number of scenarios."""

    scenarios: int | None
    metrics: dict[str, float | int | None]  # the keys of METRICS
    details: dict[str, float]  # the means of the problem's own figures, such as waste
    outcomes: Outcomes
