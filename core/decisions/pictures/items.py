"""Charts of a method's choices or amounts beside the best in hindsight. `frame` is `Hindsight.items`."""

import altair as alt
import numpy as np
import pandas as pd

from core.decisions import headers
from core.evaluation.formats import words

BOTH, METHOD, HINDSIGHT, NEITHER = "Chosen by both", "Only by this method", "Only in hindsight", "By neither"
MOST_POINTS, MOST_BARS = 3_000, 30

_COLOURS = {BOTH: "#0072b2", METHOD: "#d55e00", HINDSIGHT: "#009e73", NEITHER: "#7a889280"}


def agreement(frame: pd.DataFrame) -> np.ndarray:
    chosen, best = frame["decision"] > 0, frame["best"] > 0
    return np.select([chosen & best, chosen, best], [BOTH, METHOD, HINDSIGHT], NEITHER)


def by_agreement() -> alt.Color:
    scale = alt.Scale(domain=list(_COLOURS), range=list(_COLOURS.values()))
    return alt.Color("agreement:N", scale=scale, legend=alt.Legend(title=None))


def thinned(frame: pd.DataFrame, most: int) -> pd.DataFrame:
    """Return at most `most` rows to draw, dropping first the items that neither the method nor hindsight chose.

    Those that remain of them come first, so that they are drawn underneath.
    """
    shuffled = frame.sample(frac=1, random_state=0) if len(frame) > most else frame
    return shuffled.sort_values("agreement", key=lambda kinds: kinds != NEITHER, kind="stable").tail(most)


def choices(frame: pd.DataFrame, unknown: str) -> alt.Chart:
    """Plot each item's prediction against its true value, marked by whether the method or hindsight chose it."""
    points = pd.DataFrame(
        {
            "item": frame["item"],
            "predicted": frame[headers.predicted(unknown)],
            "true": frame[headers.true(unknown)],
            "agreement": agreement(frame),
        }
    )
    scale, axis, name = alt.Scale(zero=False, padding=16), alt.Axis(tickCount=7), words(unknown).lower()
    shapes = alt.Scale(domain=list(_COLOURS), range=["circle", "cross", "diamond", "circle"])
    return (
        alt.Chart(thinned(points, MOST_POINTS))
        .mark_point(filled=True, size=90 if len(points) <= 200 else 36, opacity=0.9)
        .encode(
            x=alt.X("predicted:Q", title=f"Predicted {name} (your units)", scale=scale, axis=axis),
            y=alt.Y("true:Q", title=f"True {name} (your units)", scale=scale, axis=axis),
            color=by_agreement(),
            shape=alt.Shape("agreement:N", scale=shapes),
            tooltip=[
                "item:N",
                alt.Tooltip("predicted:Q", format=",.4~r"),
                alt.Tooltip("true:Q", format=",.4~r"),
            ],
        )
        .properties(height=300)
    )


def amounts(frame: pd.DataFrame, noun: str, colour: str) -> alt.Chart:
    """Draw the method's and hindsight's amounts as two bars for each item. Of many items, only the largest."""
    sides = {"decision": "This method", "best": "Best in hindsight"}
    size = frame[list(sides)].abs().max(axis=1)
    largest = frame.loc[size.nlargest(min(max((size > 0).sum(), 1), MOST_BARS)).index]
    bars = largest[["item", *sides]].rename(columns=sides).melt("item", var_name="side", value_name="amount")
    title = "Item" if len(largest) == len(frame) else f"Item (the {len(largest)} largest of {len(frame):,})"
    scale = alt.Scale(domain=list(sides.values()), range=[colour, _COLOURS[NEITHER]])
    return (
        alt.Chart(bars)
        .mark_bar()
        .encode(
            x=alt.X(
                "item:N", title=title, sort=None, axis=alt.Axis(labelAngle=0 if len(largest) <= 10 else -45)
            ),
            xOffset=alt.XOffset("side:N", sort=list(sides.values())),
            y=alt.Y("amount:Q", title=noun, axis=alt.Axis(tickCount=5)),
            color=alt.Color("side:N", scale=scale, legend=alt.Legend(title=None)),
            tooltip=["item:N", "side:N", alt.Tooltip("amount:Q", format=",.4~r")],
        )
        .properties(height=260)
    )
