"""The picture of one decision, for each kind that a template's `Display` can ask for."""

from collections.abc import Callable
from functools import partial

import altair as alt
import pandas as pd

from app.charts.graph import network, round_trip
from app.charts.hindsight import items
from app.charts.offers import mix
from app.charts.schedule import cover, storage
from core.problems.display import Display

# Each takes a decision's table (for a schedule, that of its periods), the display and the method's colour.
PICTURES: dict[str, Callable[[pd.DataFrame, Display, str], alt.TopLevelMixin]] = {
    "items": items,
    "mix": mix,
    "route": partial(network, two_sided=False),
    "round_trip": round_trip,
    "matching": partial(network, two_sided=True),
    "storage": storage,
    "cover": cover,
}
