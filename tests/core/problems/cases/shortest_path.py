import numpy as np

from core.problems.shortest_path import ShortestPath
from tests.core.problems.cases import Case, batch

NODES = 7


def networks(rng, count, cyclic, restricted=False):
    """Random graphs with parallel edges, around a chain from source to sink. Each comes twice in a row."""
    tails, heads, eligible, sources, sinks = [], [], [], [], []
    for _ in range(count):
        names, nodes = rng.permutation(NODES), rng.integers(2, NODES + 1)
        extra = rng.integers(0, nodes, (rng.integers(1, 12), 2))
        if not cyclic:
            extra = np.sort(extra[extra[:, 0] != extra[:, 1]], axis=1)
        edges = np.vstack([np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)]), extra])
        allowed = np.r_[np.ones(nodes - 1), rng.random(len(extra)) < 0.6]
        order = rng.permutation(len(edges))
        for source in (0, rng.integers(0, nodes - 1)):
            tails.append(names[edges[order, 0]])
            heads.append(names[edges[order, 1]])
            eligible.append(allowed[order])
            sources.append(names[source])
            sinks.append(names[nodes - 1])
    sizes = [len(ends) for ends in tails]
    return batch(
        sizes,
        labels=tuple("abcdefg"),
        per_instance={"source": np.array(sources), "sink": np.array(sinks)},
        costs=np.maximum(rng.normal(1, 1.5, sum(sizes)), 0 if cyclic else -np.inf),
        tails=np.concatenate(tails),
        heads=np.concatenate(heads),
        **({"eligible": np.concatenate(eligible)} if restricted else {}),
    )


def cases(rng):
    template = ShortestPath(tails="from", heads="to", source="start", sink="end")
    yield Case(template, networks(rng, 2, cyclic=False))
    yield Case(template.changed({"eligible": "open"}), networks(rng, 2, cyclic=True, restricted=True))
