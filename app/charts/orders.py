"""Each item's recent history, with its forecast and its order for the periods ahead."""

import altair as alt
import pandas as pd

from core.charts.style import MUTED

HISTORY, FORECAST = "History", "Forecast, 80% range"
_COLOURS = (MUTED, "#e69f00", "#0072b2")


def history_and_orders(points: pd.DataFrame, quantity: str) -> alt.FacetChart:
    """Draw a panel for each item: its past values, then its forecast with a range, and the amount to order.

    `points` has the columns item, date, value, low, high and kind: `HISTORY`, `FORECAST` or the decision's name.
    `quantity` is the title of the y axis.
    """
    panel = alt.Facet(
        "item:N", title=None, sort=None, header=alt.Header(labelFontSize=14, labelAnchor="start")
    )
    drawn = _layers(points, quantity).properties(width=280, height=120)
    return drawn.facet(panel, columns=3).resolve_scale(y="independent", x="independent")


def one_items_orders(points: pd.DataFrame, item: str, quantity: str) -> alt.LayerChart:
    return _layers(points, quantity).properties(
        height=250, title=alt.Title(item, anchor="start", fontSize=14)
    )


def _layers(points: pd.DataFrame, quantity: str) -> alt.LayerChart:
    decisions = [kind for kind in points["kind"].unique() if kind not in (HISTORY, FORECAST)]
    scale = alt.Scale(domain=[HISTORY, FORECAST, *decisions], range=_COLOURS)
    colour = alt.Color("kind:N", title=None, scale=scale)
    base = alt.Chart().encode(
        x=alt.X("date:T", title=None, scale=alt.Scale(type="utc"), axis=alt.Axis(tickCount=4, grid=False)),
        y=alt.Y("value:Q", title=quantity),
        color=colour,
        tooltip=[alt.Tooltip("kind:N", title="What"), alt.Tooltip("value:Q", title="Amount", format=",.4~r")],
    )
    past = base.transform_filter(alt.datum.kind == HISTORY).mark_line(strokeWidth=1.3)
    ahead = base.transform_filter(alt.datum.kind == FORECAST)
    likely = ahead.mark_rule(strokeWidth=7, opacity=0.4).encode(y=alt.Y("low:Q", title=quantity), y2="high:Q")
    # The forecast is a ring, since the order often lies exactly on it.
    predicted = ahead.mark_point(size=170, strokeWidth=2.5)
    ordered = base.transform_filter(alt.FieldOneOfPredicate(field="kind", oneOf=decisions)).mark_circle(
        size=70, opacity=1
    )
    return alt.LayerChart(layer=[past, likely, predicted, ordered], data=points)
