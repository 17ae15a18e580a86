"""One item's stock over time. A frame is that item's rows of a `stock_trace`."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from core.charts.style import MUTED, TICKS

_STOCK, _ARRIVALS, _DEMAND, _UNMET = "Stock left", "Arrivals", "Demand", "Unmet demand"
_COLOURS = {_STOCK: "#56b4e9", _ARRIVALS: "#009e73", _DEMAND: MUTED, _UNMET: "#d55e00"}


def over_time(frames: Mapping[str, pd.DataFrame]) -> dict[str, alt.LayerChart]:
    """Draw a chart for each method, by its name, all on one scale. Unmet demand hangs below the axis."""
    both = pd.concat(frames.values())
    ends = [-float(both["unmet"].max()), float(both[["stock", "arrivals", "demand"]].max().max())]
    return {method: _chart(frame, alt.Scale(domain=ends, nice=True)) for method, frame in frames.items()}


def _chart(frame: pd.DataFrame, units: alt.Scale) -> alt.LayerChart:
    series = {_STOCK: "stock", _ARRIVALS: "arrivals", _DEMAND: "demand", _UNMET: "unmet"}
    named = pd.DataFrame({title: frame[column] for title, column in series.items()})
    points = named.assign(
        period=frame["period"].astype(str), time=frame["start"].dt.strftime("%Y-%m-%dT%H:%MZ")
    )
    points = points.melt(["period", "time"], var_name="what", value_name="units")
    points["height"] = points["units"].where(points["what"] != _UNMET, -points["units"])
    base = alt.Chart().encode(
        x=alt.X("time:T", title=None, scale=alt.Scale(type="utc", padding=8), axis=alt.Axis(tickCount=8)),
        y=alt.Y("height:Q", title="Units", stack=None, scale=units, axis=alt.Axis(tickCount=5, format=TICKS)),
        color=alt.Color(
            "what:N",
            scale=alt.Scale(domain=list(_COLOURS), range=list(_COLOURS.values())),
            legend=alt.Legend(title=None, symbolOpacity=1),
        ),
        tooltip=["period:N", "what:N", alt.Tooltip("units:Q", format=",.4~r")],
    )

    def only(what: str) -> alt.Chart:
        return base.transform_filter(alt.datum.what == what)

    layers = [
        only(_STOCK).mark_area(interpolate="step", opacity=0.45),
        only(_UNMET).mark_bar(size=max(min(300 / len(frame), 10), 2)),
        only(_DEMAND).mark_line(strokeWidth=1.5),
        only(_ARRIVALS)
        .transform_filter(alt.datum.units > 0)
        .mark_point(shape="triangle-up", filled=True, size=55),
    ]
    return alt.LayerChart(layer=[*layers], data=points).properties(height=260)
