"""An item's own mean, where the same places, slots or people recur in a table that is no history.

An item's name is no input, though its earlier targets often say more than the inputs do.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats, Ints, prefixed, unprefixed
from core.data.instances import Features
from core.data.task import Task
from core.options.names import folded
from core.predictors.policy import Model, Policy, contributions

RECURRENCES = 2  # the rows that an item must have on average


@dataclass(frozen=True)
class ItemMeans:
    """A policy that predicts each item's mean target, as if it had one more row at the mean of all the items."""

    keys: Ints  # (items,)
    means: Floats  # (items + 1, outputs) the last is for a new item

    @classmethod
    def of(cls, train: Task) -> Self:
        groups, overall = (
            pd.DataFrame(train.targets).groupby(_keys(train.features)),
            train.targets.mean(axis=0),
        )
        means = (groups.sum() + overall) / (groups.count() + 1)
        return cls(means.index.to_numpy(), np.vstack([means, overall]))

    def predict(self, features: Features) -> Floats:
        return self.means[pd.Index(self.keys).get_indexer(_keys(features))]

    def arrays(self) -> Arrays:
        return dict(vars(self))

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(arrays["keys"], arrays["means"])


@dataclass(frozen=True)
class WithItemMeans(Model):
    """A policy that was trained with each item's standardised mean as one more input."""

    inputs: ItemMeans
    policy: Policy

    @classmethod
    def of(cls, inputs: ItemMeans, policy: Policy) -> Self:
        outputs = inputs.means.shape[1]
        return cls(np.zeros(outputs), np.ones(outputs), inputs, policy)

    def standardised(self, features: Features) -> Floats:
        return self.policy.predict(_with_inputs(features, self.inputs.predict(features)))

    def standardised_contributions(self, features: Features) -> Floats:
        """What the study's inputs add. The item's mean is none of them, so what it adds is left out."""
        added = contributions(self.policy, _with_inputs(features, self.inputs.predict(features)))
        return np.delete(added, features.numbers.shape[1] + np.arange(len(self.centre)), axis=1)

    def arrays(self) -> Arrays:
        return prefixed("inputs.", self.inputs.arrays()) | prefixed("policy.", self.policy.arrays())

    @classmethod
    def restored(cls, arrays: Arrays, restore: Callable[[Arrays], Policy]) -> Self:
        return cls.of(
            ItemMeans.restore(unprefixed("inputs.", arrays)), restore(unprefixed("policy.", arrays))
        )


def items_recur(task: Task) -> bool:
    """Tell whether the rows are named items that come back, outside a history, whose inputs hold their past."""
    keys = _keys(task.features)
    return bool(keys.any() and len(keys) >= RECURRENCES * len(np.unique(keys)))


def with_means_so_far(whole: Task) -> tuple[Task, ItemMeans]:
    """Add an input: the mean target of each row's item in the instances before, so that no row sees its own.

    Also returns what gives that input for later rows.
    """
    targets, final = pd.DataFrame(whole.targets), ItemMeans.of(whole)
    groups, overall = targets.groupby(_keys(whole.features)), final.means[-1]
    so_far = (groups.cumsum() - targets + overall).to_numpy() / (groups.cumcount().to_numpy()[:, None] + 1)
    deviation = np.where(np.ptp(so_far, axis=0) > 1e-9 * np.abs(overall), so_far.std(axis=0), np.inf)
    features = _with_inputs(whole.features, (so_far - overall) / deviation)
    task = replace(whole, instances=replace(whole.instances, features=features))
    return task, replace(final, means=(final.means - overall) / deviation)


def _with_inputs(features: Features, inputs: Floats) -> Features:
    return replace(features, numbers=np.hstack([features.numbers, inputs]))


def _keys(features: Features) -> Ints:
    """Return a digest of each row's item, (rows,), or 0 if there are none. A stored policy then holds no names."""
    if (named := features.source.named_items(features.rows)) is None:
        return np.zeros(len(features.rows), np.int64)
    names, places = named.pruned()
    digests = (blake2b(folded(name).encode(), digest_size=8).digest() for name in names)
    return np.frombuffer(b"".join(digests), "<i8")[places]
