import numpy as np

from core.problems.assignment import Assignment
from tests.core.problems.cases import Case, batch


def pairs(rng, sizes, names=5, restricted=False):
    """Agents and tasks draw on the same names, and a pair may come twice."""
    count = sum(sizes)
    return batch(
        sizes,
        labels=tuple(map(str, range(names))),
        benefits=rng.normal(1, 1.5, count),
        agents=rng.integers(0, names, count),
        tasks=rng.integers(0, names, count),
        **({"eligible": (rng.random(count) < 0.7) * np.float64(1)} if restricted else {}),
    )


def cases(rng):
    template = Assignment(agents="agent", tasks="task")
    yield Case(template, pairs(rng, [1, 12, 20, 12]))
    yield Case(template.changed({"eligible": "able"}), pairs(rng, [15, 4, 15], restricted=True))
