"""The solution cache of `nce` and `ltr`: decisions met in training, which stand in for all the feasible ones."""

from abc import abstractmethod
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator

import numpy as np
from pydantic import Field

from core.arrays import Floats, Ints, sums
from core.data.task import Task
from core.methods.loop import Evaluator, Training, Value, ValuedMethod
from core.methods.objective import ObjectiveMethod, usual_amount
from core.problems.batch import Decisions, Parameters

PER_INSTANCE = 16  # the most decisions kept per training instance, so that memory grows with the data alone


class Pool:
    """Distinct decisions that are feasible for the same instances. When full, it drops the least recently met."""

    def __init__(self, capacity: int, items: int) -> None:
        self._slots: OrderedDict[bytes, int] = OrderedDict()
        self._solutions = np.empty((capacity, items))
        self._rest = np.empty(capacity)  # the part of the objective that is not predicted

    @property
    def solutions(self) -> Floats:
        """The decisions that are kept in the pool, (decisions, items)."""
        return self._solutions[: len(self._slots)]

    def objectives(self, coefficients: Floats) -> Floats:
        """(instances, decisions) Each kept decision's objective under some coefficients (instances, items)."""
        return coefficients @ self.solutions.T + self._rest[: len(self._slots)]

    def add(self, solution: Floats, rest: float) -> None:
        key = solution.tobytes()
        if key in self._slots:
            self._slots.move_to_end(key)
            self._rest[self._slots[key]] = rest
            return
        full = len(self._slots) == len(self._rest)
        slot = self._slots[key] = self._slots.popitem(last=False)[1] if full else len(self._slots)
        self._solutions[slot], self._rest[slot] = solution, rest


class Cache:
    """The decisions met so far, in a `Pool` for each set of instances that have the same constraints."""

    def __init__(self, train: Task, capacity: int) -> None:
        self._capacity = capacity
        self._by_constraints: dict[bytes, Pool] = {}
        self._of_train = self._find(train)
        self.add(train.take(np.arange(len(train))), train.optimum)

    def add(self, batch: Task, decisions: Decisions) -> None:
        solutions, offsets = batch.slope(decisions).ravel(), _offsets(batch)
        achieved = batch.problem.outcome(decisions, batch.truth).objective
        rests = achieved - sums(solutions * batch.targets.ravel(), offsets)
        for instance, pool in enumerate(self._of(batch)):
            pool.add(solutions[offsets[instance] : offsets[instance + 1]], rests[instance])

    def groups(self, batch: Task) -> Iterator[tuple[Pool, Ints]]:
        """Yield each `Pool` that the batch uses, with the positions of its instances' targets in `targets.ravel()`.

        The positions are (the pool's instances in this batch, items).
        """
        starts = defaultdict(list)
        for pool, start in zip(self._of(batch), _offsets(batch), strict=False):
            starts[pool].append(start)
        for pool, first in starts.items():
            yield pool, np.add.outer(first, np.arange(pool.solutions.shape[1]))

    def _of(self, batch: Task) -> np.ndarray:
        return self._of_train[batch.origin[1]] if batch.origin else self._find(batch)

    def _find(self, task: Task) -> np.ndarray:
        """Return each instance's `Pool`, (instances,), making a new one for constraints that were not met before."""
        keys, pools = list(constraint_keys(task.instances.known)), self._by_constraints
        alike = Counter(keys)
        for key, items in zip(keys, np.diff(_offsets(task)), strict=True):
            if key not in pools:
                pools[key] = Pool(min(self._capacity, PER_INSTANCE * alike[key]), items)
        return np.array([pools[key] for key in keys], dtype=object)


def _offsets(task: Task) -> Ints:
    """(instances + 1,) Where each instance starts in the flattened targets."""
    return task.features.offsets * task.targets.shape[1]


def constraint_keys(known: Parameters) -> Iterator[bytes]:
    """Yield a key for each instance, made of its known parameters. Equal keys mean equal constraints."""
    for instance in range(len(known)):
        items = slice(known.offsets[instance], known.offsets[instance + 1])
        values = [np.array(items.stop - items.start)]
        values += [array[items] for array in known.per_item.values()]
        values += [array[instance] for array in known.per_instance.values()]
        yield b"".join(array.tobytes() for array in values)


def one_hot_best(scores: Floats) -> Floats:
    """Return 1 at each instance's highest score and 0 elsewhere. Both arrays are (instances, decisions)."""
    return (np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)).astype(float)


class CachedMethod(ObjectiveMethod, ValuedMethod):
    """A method whose loss compares cached decisions. The cache starts with the training optima, and grows."""

    cache: int = Field(
        256,
        ge=2,
        le=100_000,
        title="Decisions kept",
        description="The most that each past decision is compared with.",
    )
    solve_share: float = Field(
        1.0,
        ge=0,
        le=1,
        title="Share of steps that solve",
        description="The others use the kept decisions alone, which saves time where solving is slow.",
    )

    @abstractmethod
    def weights(self, predicted: Floats, true: Floats) -> Floats:
        """The loss's derivative in each cached decision's predicted score, given the predicted and the true scores.

        All are (instances, decisions). A score is the objective, signed so that more is better, in deviations of the
        targets.
        """

    @abstractmethod
    def losses(self, predicted: Floats, true: Floats) -> Floats:
        """Return each instance's loss, (instances,), from the predicted and true scores, (instances, decisions).

        The method `weights` gives its derivative.
        """

    def evaluator(self, training: Training) -> Evaluator:
        # A batch's own optima and its newest decisions must fit together.
        cache = Cache(training.train, max(self.cache, 2 * self.batch_size))
        to_score = training.train.sign / (training.unit * usual_amount(training.train))

        def of(batch: Task, predictions: Floats) -> tuple[Floats, Value]:
            if training.rng.random() < self.solve_share:
                cache.add(batch, batch.decide(predictions))
            cache.add(batch, batch.optimum)
            gradient, scored = np.empty(predictions.size), []
            for pool, places in cache.groups(batch):
                predicted = to_score * pool.objectives(predictions.ravel()[places])
                true = to_score * pool.objectives(batch.targets.ravel()[places])
                gradient[places] = batch.sign * self.weights(predicted, true) @ pool.solutions
                scored.append((places[:, 0], predicted, true))

            def value() -> Floats:
                order = np.concatenate([starts for starts, _, _ in scored]).argsort()
                return np.concatenate([self.losses(*scores) for _, *scores in scored])[order] / abs(to_score)

            return gradient.reshape(predictions.shape), value

        return of
