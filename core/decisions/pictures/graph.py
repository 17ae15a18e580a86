"""A decision drawn on its graph: a route or a matching from left to right, and a round trip on a circle."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import TypeVar

import altair as alt
import numpy as np
import pandas as pd

from core.charts.style import MUTED
from core.decisions.pictures.items import NEITHER, agreement, by_agreement, thinned
from core.problems.display import Display

Node = TypeVar("Node", bound=Hashable)

MOST_EDGES, MOST_LABELS = 1_500, 80
LABEL_GAP = 13  # pixels from a node to its name


def draw(frame: pd.DataFrame, display: Display) -> alt.LayerChart:
    """Draw a decision's items as the edges of a graph: a round trip on a circle, or else from left to right.

    `frame` is `Hindsight.items`. `display.ends` names its two columns that hold each edge's nodes.
    """
    if display.picture == "round_trip":
        return round_trip(frame, display)
    return network(frame, display, two_sided=display.picture == "matching")


def positions(edges: Sequence[tuple[Node, Node]]) -> dict[Node, tuple[int, float]]:
    """Lay out a graph from left to right, and return each node's (column, height).

    A node's column is its number of steps from a start, and its height is near the nodes that lead to it.
    """
    leaving, entering = defaultdict(list), defaultdict(list)
    for tail, head in edges:
        leaving[tail].append(head)
        entering[head].append(tail)
    placed: dict[Node, tuple[int, float]] = {}

    def height(node: Node) -> float:
        return fmean([placed[tail][1] for tail in entering.get(node, ()) if tail in placed] or [0])

    column = 0
    # Start from the nodes that no edge enters. A component made of cycles has none, so any node starts it.
    for starts in ([node for node in leaving if node not in entering], *([node] for node in leaving)):
        while layer := sorted((node for node in dict.fromkeys(starts) if node not in placed), key=height):
            placed |= {node: (column, row - (len(layer) - 1) / 2) for row, node in enumerate(layer)}
            starts, column = [head for node in layer for head in leaving.get(node, ())], column + 1
    return placed


def visits(edges: Sequence[tuple[Node, Node]]) -> list[Node]:
    """A round trip's nodes in the order of a visit. Its edges may be listed in any order and direction."""
    neighbours = defaultdict(list)
    for tail, head in edges:
        neighbours[tail].append(head)
        neighbours[head].append(tail)
    order = [edges[0][0]]
    while onward := [node for node in neighbours[order[-1]] if node not in order]:
        order.append(onward[0])
    return order


def network(frame: pd.DataFrame, display: Display, two_sided: bool) -> alt.LayerChart:
    """Draw a route or a matching. In a `two_sided` graph, an agent and a task of one name are different nodes."""
    edges = thinned(_edges(frame, display), MOST_EDGES)
    pairs = [
        ((tail, False), (head, two_sided)) for tail, head in zip(edges["from"], edges["to"], strict=True)
    ]
    placed = positions([pair for _, pair in sorted(zip(edges.index, pairs, strict=True))])
    edges[["x", "y", "x2", "y2"]] = [(*placed[tail], *placed[head]) for tail, head in pairs]
    nodes = pd.DataFrame([(node[0], *place) for node, place in placed.items()], columns=["name", "x", "y"])
    nodes = nodes.assign(dx=0, dy=-LABEL_GAP, align="center")
    return _drawn(edges, nodes, height=int(min(max(44 * nodes["x"].value_counts().max(), 400), 800)))


def round_trip(frame: pd.DataFrame, display: Display) -> alt.LayerChart:
    """Draw a tour on a circle. The best in hindsight runs clockwise, so the method's other edges cut across."""
    edges = _edges(frame, display)
    best = edges[frame["best"] > 0]
    order = visits(list(zip(best["from"], best["to"], strict=True)))
    angles = np.linspace(0, 2 * np.pi, len(order), endpoint=False)
    nodes = pd.DataFrame({"name": order, "x": np.sin(angles), "y": -np.cos(angles)})
    edges, placed = edges[edges["agreement"] != NEITHER], nodes.set_index("name")
    edges[["x", "y", "x2", "y2"]] = np.hstack([placed.loc[edges["from"]], placed.loc[edges["to"]]])
    # Names go outside the circle, where no edge runs through them.
    align = np.select([nodes["x"] > 0.01, nodes["x"] < -0.01], ["left", "right"], "center")
    nodes = nodes.assign(dx=LABEL_GAP * nodes["x"], dy=LABEL_GAP * nodes["y"], align=align)
    return _drawn(edges, nodes, height=480)


def _edges(frame: pd.DataFrame, display: Display) -> pd.DataFrame:
    tails, heads = display.ends
    edges = pd.DataFrame(
        {"item": frame["item"], "from": frame[tails], "to": frame[heads], "agreement": agreement(frame)}
    )
    return edges.assign(width=np.where(edges["agreement"] == NEITHER, 1, 5))


def _drawn(edges: pd.DataFrame, nodes: pd.DataFrame, height: int) -> alt.LayerChart:
    x = alt.X("x:Q", axis=None, scale=alt.Scale(padding=60, nice=False, zero=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(padding=24, nice=False, reverse=True))
    layers = [
        alt.Chart(edges)
        .mark_rule(strokeCap="round")
        .encode(
            x=x,
            y=y,
            x2="x2:Q",
            y2="y2:Q",
            color=by_agreement(),
            strokeWidth=alt.StrokeWidth("width:Q", scale=None),
            tooltip=["item:N", "from:N", "to:N"],
        ),
        alt.Chart(nodes).mark_circle(size=70, color=MUTED, opacity=1).encode(x=x, y=y, tooltip="name:N"),
    ]
    if len(nodes) <= MOST_LABELS:
        dx, dy, align = (alt.ExprRef(f"datum.{column}") for column in ("dx", "dy", "align"))
        names = alt.Chart(nodes).mark_text(dx=dx, dy=dy, align=align, fontSize=12, limit=110)
        layers.append(names.encode(x=x, y=y, text="name:N"))
    return alt.LayerChart(layer=[*layers]).properties(height=height)
