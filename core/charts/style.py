"""What all charts share. Their frames have fixed column names, and users' names are only ever values."""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

import altair as alt

# Charts are the same in both modes. Their text takes the page's colour, and their marks show on either background.
INK = "currentColor"
ACCENT = "#14909c"
MUTED = "#7a8892"
FAINT = "#7a889240"

# Grey for the baseline, then Okabe and Ito's colours without yellow and black, then others of middle lightness.
# All of them show on both a light and a dark page.
PALETTE = (
    *(MUTED, "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#7b6fd6", "#999933", "#c23b7a", "#44aa99", "#aa4499", "#3c9a3c", "#cc6677", "#a6761d"),
)

# On an axis, Vega gives "g" just enough digits to tell the ticks apart, which writes 20 as 2e+1.
TICKS = ",.12~g"

_FONT = "Source Sans, Source Sans Pro, Helvetica, Arial, sans-serif"
_TEXT = {"labelFontSize": 13, "titleFontSize": 13, "titleFontWeight": 400, "titleColor": INK}
# Otherwise Streamlit fits the legend into the chart's height, and a long one leaves no room to draw.
_FIT_WIDTH = {"type": "fit-x", "contains": "padding"}
_CONFIG: dict[str, Any] = {
    "font": _FONT,
    "background": "transparent",
    "title": {"color": INK, "fontSize": 13, "fontWeight": 600, "anchor": "start", "frame": "bounds"},
    "view": {"stroke": None, "continuousWidth": 640},
    "axis": _TEXT
    | {
        "labelColor": INK,
        "gridColor": FAINT,
        "domainColor": MUTED,
        "tickColor": MUTED,
        "titlePadding": 10,
        "labelSeparation": 8,  # on a phone, labels that would touch are thinned out
    },
    "legend": _TEXT
    | {
        "labelColor": INK,
        "orient": "bottom",
        "columns": 2,  # a longer row runs off a phone's screen
        "labelLimit": 300,
        "symbolOpacity": 1,
        "symbolStrokeWidth": 2.5,
    },
    "text": {"fontSize": 13, "color": INK},
}


def method_colours(labels: Iterable[str]) -> dict[str, str]:
    """Assign a colour to each label. Give all of a study's labels in order, so that every chart agrees."""
    return dict(zip(dict.fromkeys(labels), cycle(PALETTE), strict=False))


def by_method(colours: Mapping[str, str], shown: Iterable[str], legend: bool = True) -> alt.Color:
    """Return the Altair encoding that colours marks by their `method`. Its legend lists only those in `shown`."""
    present = set(shown)
    names = [name for name in colours if name in present]
    scale = alt.Scale(domain=names, range=[colours[name] for name in names])
    # Versions of a method differ at the end of their names, so a long name is broken and not cut.
    wrapped = alt.Legend(title=None, columns=1, labelExpr=as_lines("datum.label", 48))
    return alt.Color("method:N", scale=scale, legend=wrapped if legend else None)


def as_lines(text: str, longest: int | str) -> str:
    """Write the Vega expression that breaks `text` at spaces, into lines of at most `longest` characters.

    Both may be Vega expressions themselves.
    """
    line = f"regexp('(.{{1,' + {longest} + '}})(?: |$)', 'g')"
    return rf"slice(split(replace({text}, {line}, '$1\n'), '\n'), 0, -1)"


def centred(lines: str) -> alt.ExprRef:
    """Return the vertical shift that centres `as_lines` on their row. Vega centres only the first line."""
    return alt.ExprRef(expr=f"-7.5 * (length({lines}) - 1)")


def specification(chart: alt.TopLevelMixin, title: str = "") -> dict[str, Any]:
    """The chart as Vega-Lite in the product's style, the same on the page and in a download."""
    # Validation takes longer than all the rest of a page. The tests compile every chart.
    spec = chart.to_dict(validate=False)
    if title:
        spec["title"] = textwrap.wrap(title, 48)
    if not spec.keys() & {"facet", "vconcat", "width"}:
        spec["autosize"] = _FIT_WIDTH
    return spec | {"config": _CONFIG | {key: held for key, held in spec["config"].items() if key != "view"}}


def styled(chart: alt.TopLevelMixin) -> alt.TopLevelMixin:
    """The chart in the product's style, for a notebook or a file."""
    config: dict[str, Any] = _CONFIG | {"background": "white"}
    return chart.configure(**config)


def panels(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """Split the Vega-Lite `spec` of vertically stacked charts into one for each.

    Any other chart is returned as a list of one. Vega-Lite cannot fit a whole stack to the window's width.
    """
    if "vconcat" not in spec:
        return [spec]
    shared = {key: spec[key] for key in ("config", "datasets")} | {"autosize": _FIT_WIDTH}
    first, *others = (shared | panel for panel in spec["vconcat"])
    return [first | {"title": spec.get("title", "")}, *others]


def to_svg(spec: Mapping[str, Any], background: str = "white") -> str:
    """Render a chart as SVG. Its text is black, whatever the page's mode."""
    import vl_convert

    return vl_convert.vegalite_to_svg({**spec, "background": background}, allowed_base_urls=[])
