"""Charts of a schedule, period by period.

`frame` is `DecisionTable.periods`, or `Hindsight.periods`, which adds the truth. If it has the `headers.RANGE`
columns, they are drawn in place of the method's own prediction.
"""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from core.charts.style import INK, MUTED, TICKS
from core.decisions import headers
from core.evaluation.formats import words

_BLUE, _PALE_BLUE, _ORANGE, _GREEN = "#0072b2", "#56b4e980", "#e69f00", "#009e73"
_FORECAST = "Forecast, 80% range"
_AXIS_WIDTH = 44  # the same in every panel, so that the periods line up


def storage(frame: pd.DataFrame, unknown: str) -> alt.VConcatChart:
    """Draw the prices, and under them the charging and the stored energy: the method's, and then those of hindsight."""
    panels = [_panel(frame, words(unknown), bars={}, lines=_forecast(frame, unknown))]
    for prefix, title in (("", "Energy"), ("best_", "Energy, best in hindsight")):
        if (net := frame.get(f"{prefix}decision")) is not None:
            bars = {"Bought": (net.clip(lower=0), _BLUE), "Sold": (net.clip(upper=0), _GREEN)}
            panels.append(_panel(frame, title, bars, {"Stored": (frame[f"{prefix}stored"], MUTED)}))
    return alt.VConcatChart(vconcat=[*panels]).resolve_scale(color="independent")


def cover(frame: pd.DataFrame, unknown: str) -> alt.LayerChart:
    """Draw what the workers can serve against the demand."""
    lines = _forecast(frame, unknown)
    if "best_cover" in frame:
        lines["Best cover in hindsight"] = frame["best_cover"], _GREEN
    bars = {"Cover (can be served)": (frame["cover"], _PALE_BLUE)}
    return _panel(frame, words(unknown), bars, lines).properties(height=280)


DRAWINGS = {"storage": storage, "cover": cover}  # by `Display.picture`


def period_labels(periods: pd.Series) -> pd.Series:
    """Shorten times such as 2024-10-27T02:00+01:00 to 02:00, with the weekday if they span days. Other names stay.

    When the clocks go back, two periods get the same label. Periods that span over a week keep their full names.
    """
    names = periods.astype(str)
    times = pd.to_datetime(names.str[:16], format="%Y-%m-%dT%H:%M", errors="coerce")
    if times.isna().any():
        return names
    labels = times.dt.strftime("%H:%M" if times.dt.date.nunique() == 1 else "%a %H:%M")
    is_over_a_week = labels.duplicated().sum() > times.duplicated().sum()
    return names if is_over_a_week else labels


def _forecast(frame: pd.DataFrame, unknown: str) -> dict[str, tuple[pd.Series, str]]:
    ahead = (
        (_FORECAST, headers.RANGE[0])
        if headers.RANGE[0] in frame
        else ("Predicted", headers.predicted(unknown))
    )
    lines = ((*ahead, _ORANGE), ("True", headers.true(unknown), INK))
    return {name: (frame[column], colour) for name, column, colour in lines if column in frame}


def _panel(
    frame: pd.DataFrame,
    title: str,
    bars: Mapping[str, tuple[pd.Series, str]],
    lines: Mapping[str, tuple[pd.Series, str]],
) -> alt.LayerChart:
    """Draw bars and lines over the periods. `bars` and `lines` map each series' name to its values and colour."""
    clock, series = period_labels(frame["period"]), {**bars, **lines}
    labels, marked = clock.mask(clock.duplicated(), clock + " again"), clock.drop_duplicates()
    points = pd.concat(
        pd.DataFrame({"period": labels, "kind": kind, "value": values})
        for kind, (values, _) in series.items()
    )
    # A tick for each day of a week, or for every third hour of a day.
    step = max(1, round(len(labels) / (7 if len(labels) % 7 == 0 else 8)))
    ticks = alt.Axis(values=list(marked[::step]), labelAngle=0, labelOverlap=True, labelSeparation=14)
    scale = alt.Scale(domain=list(series), range=[colour for _, colour in series.values()])
    base = alt.Chart().encode(
        x=alt.X("period:O", title=None, scale=alt.Scale(domain=list(labels)), axis=ticks),
        y=alt.Y(
            "value:Q",
            title=title,
            stack=None,
            axis=alt.Axis(tickCount=4, format=TICKS, minExtent=_AXIS_WIDTH),
        ),
        color=alt.Color(
            "kind:N",
            scale=scale,
            legend=alt.Legend(title=None, offset=6),
        ),
        tooltip=["period:O", alt.Tooltip("kind:N", title="what"), alt.Tooltip("value:Q", format=",.4~r")],
    )
    is_bar = alt.FieldOneOfPredicate(field="kind", oneOf=list(bars))
    layers = [
        base.transform_filter(is_bar).mark_bar(opacity=0.7),
        base.transform_filter(~is_bar).mark_line(interpolate="step", strokeWidth=2.2),
    ]
    if _FORECAST in lines:
        _, low, high = headers.RANGE
        ends = pd.DataFrame({"period": labels, "kind": _FORECAST, "value": frame[low], "high": frame[high]})
        band = base.properties(data=ends).mark_area(interpolate="step", opacity=0.2)
        layers.insert(1, band.encode(y2="high:Q"))
    return alt.LayerChart(layer=[*layers], data=points).properties(height=160)
