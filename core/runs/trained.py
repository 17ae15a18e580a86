"""What a run leaves behind for deciding later: its policy, and how it reads new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from core.arrays import Arrays, prefixed, unprefixed
from core.errors import InputError
from core.evaluation.archive import pack, unpack
from core.methods.method import Method
from core.predictors.policy import Policy
from core.rows.encoding import Encoder, Kind
from core.study.schema import RunKey, Study

FORMAT = 3  # that of the home folder when the policy's file last changed
_PLAIN_FIELDS = ("chosen", "scenarios", "kinds", "items")  # which JSON holds as they are


@dataclass(frozen=True)
class TrainedRun:
    """A stored policy, with all that is needed to read new rows as its training rows were read."""

    key: RunKey
    chosen: Mapping[str, Any]  # the method's options that validation settled
    scenarios: int | None  # the count of least validation regret
    kinds: Mapping[str, Kind]
    items: Sequence[str]  # empty where nothing depends on their order
    encoder: Encoder
    learned: Arrays  # the problem's constants
    weights: Arrays  # the policy's arrays
    earlier_folds: Sequence[
        bytes
    ] = ()  # the same for each fold before the last, packed. Only replays use them

    def method(self, study: Study) -> Method:
        method = study.method(self.key.label)
        return method.model_validate(dict(method) | dict(self.chosen))

    def policy(self, study: Study) -> Policy:
        return self.method(study).restore(self.weights)

    def to_bytes(self) -> bytes:
        description = asdict(self.key) | {name: getattr(self, name) for name in _PLAIN_FIELDS}
        arrays = prefixed("problem.", self.learned) | prefixed("policy.", self.weights)
        arrays |= {f"fold.{n}": np.frombuffer(fold, np.uint8) for n, fold in enumerate(self.earlier_folds)}
        return pack(description | {"format": FORMAT, "encoder": asdict(self.encoder)}, arrays)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        stored, arrays = unpack(content)
        if stored.get("format") != FORMAT:
            raise InputError(
                "This run's policy file is in another format than the rest of its home folder. If it came from a "
                "backup, open that whole backup with --home, which upgrades it, and copy the file from there.",
                code="storage",
            )
        folds = unprefixed("fold.", arrays)
        return cls(
            key=RunKey(stored["label"], stored["seed"], stored["setting"]),
            encoder=Encoder.from_dict(stored["encoder"]),
            learned=unprefixed("problem.", arrays),
            weights=unprefixed("policy.", arrays),
            earlier_folds=[folds[number].tobytes() for number in sorted(folds, key=int)],
            **{name: stored[name] for name in _PLAIN_FIELDS},
        )
