"""Whether a network's edges are one-way, where the study does not say."""

import numpy as np
import pandas as pd

from core.arrays import owners
from core.errors import InputError, Key
from core.problems.batch import Parameters


def is_directed(truth: Parameters) -> bool:
    """Tell whether the edges are one-way: they are if some edge has a reverse edge with another cost.

    If so, but other edges have no reverse, it raises an `InputError` that asks for the option `directed`.
    """
    edges = pd.DataFrame({name: truth[name] for name in ("tails", "heads", "costs")})
    edges = edges.assign(instance=owners(truth.offsets)).query("tails != heads")
    there = edges.groupby(["instance", "tails", "heads"])["costs"].min()
    back = there.reindex(there.index.swaplevel("tails", "heads")).to_numpy()
    differs = ~np.isnan(back) & ~np.isclose(there.to_numpy(), back)
    if differs.any() and np.isnan(back).any():
        tail, head = (truth.labels[node] for node in there.index[differs][0][1:])
        raise InputError(
            f"The edge from '{tail}' to '{head}' has a way back at another cost, but some edges have none. Set ",
            Key("directed", True),
            " if every edge is one-way, or ",
            Key("directed", False),
            " if each can be used in both directions.",
            code="ambiguous",
        )
    return bool(differs.any())
