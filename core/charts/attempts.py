"""What a method such as `auto` tried, beside what it chose."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from core.charts.style import ACCENT, MUTED
from core.charts.verdict import captioned_rows
from core.evaluation.formats import capitalised
from core.evaluation.scale import Scale
from core.predictors.policy import Attempt

_CHOSEN, _LEFT_OUT = "chosen", "left out"


def attempts(tried: Sequence[Attempt], scale: Scale) -> alt.LayerChart:
    """Draw how each candidate did alone, with the choice at zero and the best on top."""
    rows = [
        {
            "method": _CHOSEN if one.share else _LEFT_OUT,
            "name": capitalised(one.title),
            "outcome": f"{one.share:.0%} of the choice" if one.share else _LEFT_OUT,
            **dict.fromkeys(("gain", "least", "most"), -one.behind),
        }
        for one in sorted(tried, key=lambda one: one.behind)
    ]
    colours = {_CHOSEN: ACCENT, _LEFT_OUT: MUTED}
    return captioned_rows(pd.DataFrame(rows), colours, scale, "the choice")
