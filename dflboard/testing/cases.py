"""Instances of a problem, written out by hand, on which a template is tested."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import offsets_of
from core.problems.batch import Parameters
from core.problems.problem import Problem
from core.problems.template import Setup, Template


@dataclass(frozen=True)
class Case:
    """A template together with some instances to test it on.

    Attributes:
        template: The template, with its options set.
        parameters: The true parameters of at least three instances, as `batch` makes them.
        setup: What else the template's `build` needs, such as files or the items' names.

    Example:
        >>> from dflboard import problem
        >>> from dflboard.testing import Case, batch
        >>> truth = batch([2, 2, 2], per_instance={"k": 1}, benefits=[1, 2, 4, 3, 5, 6])
        >>> case = Case(problem("top_k", k=1).template, truth)
        >>> case.build().solve(truth).values.tolist()
        [0.0, 1.0, 1.0, 0.0, 0.0, 1.0]
    """

    template: Template
    parameters: Parameters
    setup: Setup = field(default_factory=Setup)

    def build(self) -> Problem:
        """Build a fresh problem, which learns any constants from the case's own instances."""
        learned = self.setup.learned or self.template.learn(self.parameters)
        return self.template.build(replace(self.setup, learned=learned))


def batch(
    sizes: Sequence[int],
    /,
    labels: Sequence[str] = (),
    per_instance: Mapping[str, ArrayLike] | None = None,
    **per_item: ArrayLike,
) -> Parameters:
    """Make the `Parameters` of some instances from lists and numbers. One number stands for all.

    Args:
        sizes: Each instance's number of items.
        labels: The values of text parameters. With them, an array of integers holds positions in `labels`.
        per_instance: By name, the parameters with a value for each instance.
        **per_item: The parameters with a value for each item, one instance after another.

    Returns:
        The batch.

    Example:
        >>> from dflboard.testing import batch
        >>> jobs = batch([2, 1], per_instance={"hours": 8}, pay=[10, 20, 30])
        >>> jobs.offsets.tolist(), jobs["hours"].tolist()
        ([0, 2, 3], [8.0, 8.0])
    """
    offsets = offsets_of(np.asarray(sizes))

    def filled(values: ArrayLike, length: int) -> np.ndarray:
        kind = np.int64 if labels and np.asarray(values).dtype.kind == "i" and np.ndim(values) else np.float64
        return np.ascontiguousarray(values if np.ndim(values) else np.full(length, values), dtype=kind)

    return Parameters(
        offsets,
        {name: filled(values, offsets[-1]) for name, values in per_item.items()},
        {name: filled(values, len(sizes)) for name, values in (per_instance or {}).items()},
        tuple(labels),
    )
