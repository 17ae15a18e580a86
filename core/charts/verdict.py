"""Each method's gain over the baseline, with its interval."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace

import altair as alt
import pandas as pd

from core.charts.style import FAINT, MUTED, by_method
from core.evaluation.formats import MISSING, capitalised, result_name
from core.evaluation.scale import Scale
from core.evaluation.verdict import Verdict

_OUTCOMES = {"better": "better", "worse": "worse", "unclear": "no clear difference", None: "not judged"}
_PHONE_LINE = 42  # the characters that fit across a phone
_CHARACTER_WIDTH, _LINE_HEIGHT = 7, 16  # in pixels


def gains(verdict: Verdict, names: Mapping[str, str]) -> pd.DataFrame:
    """Return a table of each compared method's `gain` per decision over the baseline: the regret that it saves.

    `least` and `most` are the ends of its interval, or equal the gain if it has none. `names` has each label's
    name.
    """
    rows = [
        {
            "method": names[one.label],
            "name": result_name(names[one.label], one.scenarios),
            "gain": -one.difference,
            "least": -(one.difference if one.high is None else one.high),
            "most": -(one.difference if one.low is None else one.low),
            "outcome": "no difference" if one.low == one.high == 0 else _OUTCOMES[one.outcome],
        }
        for one in verdict.comparisons
        if one.difference is not None
    ]
    return pd.DataFrame(rows, columns=["method", "name", "gain", "least", "most", "outcome"])


def one_per_method(verdict: Verdict) -> Verdict:
    """Return the verdict with one comparison for each method, where it has several numbers of scenarios.

    The number kept is that of `verdict.alternative` for its method, and else the largest.
    """
    kept = {one.label: one for one in sorted(verdict.comparisons, key=lambda one: one.scenarios or 0)}
    if verdict.alternative:
        kept[verdict.alternative.label] = verdict.comparison(verdict.alternative)
    return replace(verdict, comparisons=[one for one in verdict.comparisons if one is kept[one.label]])


def differences(
    frame: pd.DataFrame, baseline: str, colours: Mapping[str, str], scale: Scale
) -> alt.LayerChart:
    """Draw each method's gain over the baseline as a point with its interval. `frame` comes from `gains`.

    Each name stands above its line, so that a long one takes no width.
    """
    first = {
        "method": baseline,
        "name": baseline,
        "outcome": "the baseline",
        "gain": 0,
        "least": 0,
        "most": 0,
    }
    frame = pd.DataFrame([first, *frame.to_dict("records")])
    captions = frame["name"] + ": " + frame["outcome"]
    ranges = frame["least"].map(scale.signed) + " to " + frame["most"].map(scale.signed)
    frame = frame.assign(
        caption=captions,
        wrapped=[textwrap.fill(caption, _PHONE_LINE) for caption in captions],
        figure=frame["gain"].map(scale.signed),
        interval=ranges.where(frame["least"] < frame["most"], MISSING),
        **{column: frame[column] * scale.decisions for column in ("gain", "least", "most")},
    )
    # Each row is as tall as its caption is on a phone. `level` is the pixel at which its interval is drawn.
    frame["lines"] = frame["wrapped"].str.count("\n") + 1
    frame["level"] = (_LINE_HEIGHT * frame["lines"] + 22).cumsum() - 10
    base = alt.Chart(frame).encode(
        y=alt.Y("level:Q", scale=None),
        tooltip=[
            alt.Tooltip("name:N", title="Method"),
            alt.Tooltip("figure:N", title="Gain"),
            alt.Tooltip("interval:N", title="Very likely from"),
        ],
    )
    colour = by_method(colours, frame["method"], legend=False)
    title = textwrap.wrap(capitalised(scale.gain_unit), _PHONE_LINE)
    title.append("(0 is the baseline, further right is better)")
    axis = alt.Axis(tickCount=5, grid=False, labelOverlap=True)
    domain = alt.Undefined if frame[["least", "most"]].any(axis=None) else [-1, 1]
    x = alt.X("least:Q", title=title, scale=alt.Scale(domain=domain, padding=12, nice=False), axis=axis)
    zero = base.mark_tick(color=MUTED, orient="vertical", size=16, thickness=2).encode(x=alt.datum(0))
    lines = base.mark_rule(strokeWidth=3, strokeCap="round").encode(x=x, x2="most:Q", color=colour)
    points = base.mark_circle(size=140, opacity=1).encode(x="gain:Q", color=colour)
    fits = f"length(datum.caption) * {_CHARACTER_WIDTH} < width"
    labels = base.mark_text(
        align="left",
        fontSize=14,
        lineBreak="\n",
        lineHeight=_LINE_HEIGHT,
        text=alt.expr(f"{fits} ? datum.caption : datum.wrapped"),
        dy=alt.expr(f"-1 - {_LINE_HEIGHT} * ({fits} ? 1 : datum.lines)"),
    ).encode(x=alt.value(0))
    return alt.LayerChart(layer=[base.mark_rule(color=FAINT), lines, zero, points, labels]).properties(
        height=int(frame["level"].max()) + 14
    )
