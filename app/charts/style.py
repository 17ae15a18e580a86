"""What all charts share. Their frames have fixed column names, and users' names are only ever values."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

import altair as alt

from app.theme import FAINT, INK, MUTED

# Grey for the baseline, then Okabe and Ito's colours without their yellow, then Paul Tol's muted ones.
PALETTE = (
    *("#5f6b76", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#332288", "#999933", "#882255", "#44aa99", "#aa4499", "#117733", "#cc6677", "#000000"),
)

# On an axis, Vega gives "g" just enough digits to tell the ticks apart, which writes 20 as 2e+1.
TICKS = ",.12~g"

_FONT = "Source Sans, Source Sans Pro, Helvetica, Arial, sans-serif"
_TEXT = {"labelFontSize": 13, "titleFontSize": 13, "titleFontWeight": 400, "titleColor": MUTED}
_CONFIG = {
    "font": _FONT,
    "background": "white",
    "view": {"stroke": None, "continuousWidth": 640},
    "axis": _TEXT
    | {
        "labelColor": INK,
        "gridColor": "#edf1f3",
        "domainColor": FAINT,
        "tickColor": FAINT,
        "titlePadding": 10,
    },
    "legend": _TEXT
    | {
        "labelColor": INK,
        "orient": "bottom",
        "labelLimit": 260,
        "symbolOpacity": 1,
        "symbolStrokeWidth": 2.5,
    },
    "text": {"fontSize": 13, "color": INK},
}


def method_colours(labels: Iterable[str]) -> dict[str, str]:
    """Given all of a study's labels in order, so that a method keeps its colour in every chart."""
    return dict(zip(dict.fromkeys(labels), cycle(PALETTE), strict=False))


def by_method(
    colours: Mapping[str, str], shown: Iterable[str], legend: bool = True, columns: int = 5
) -> alt.Color:
    """Colour by the column `method`. The legend lists only the methods in `shown`."""
    present = set(shown)
    labels = [label for label in colours if label in present]
    scale = alt.Scale(domain=labels, range=[colours[label] for label in labels])
    return alt.Color(
        "method:N", scale=scale, legend=alt.Legend(title=None, columns=columns) if legend else None
    )


def specification(chart: alt.TopLevelMixin) -> dict[str, Any]:
    """The chart as Vega-Lite in the product's style, the same on the page and in a download."""
    # Validation takes longer than all the rest of a page. The tests compile every chart.
    spec = chart.to_dict(validate=False)
    return spec | {"config": _CONFIG | {key: held for key, held in spec["config"].items() if key != "view"}}


def to_svg(spec: Mapping[str, Any]) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(dict(spec), allowed_base_urls=[])
