"""Who gets which offer, beside the best in hindsight. `frame` is `Hindsight.items`."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

NO_OFFER = "No offer"


def mix(frame: pd.DataFrame, offers: Sequence[str], colour: str) -> alt.LayerChart:
    """Draw a grid that counts people by the offer that the method gives them and the one that hindsight gives.

    Those on the diagonal get the same from both.
    """
    given = frame[["offer", "best_offer"]].replace("", NO_OFFER)
    order = [*offers, NO_OFFER]
    pairs = pd.MultiIndex.from_product([order, order], names=given.columns)
    counts = given.value_counts().reindex(pairs, fill_value=0).reset_index(name="people")
    cells = alt.Chart(counts).encode(
        x=alt.X("best_offer:N", title="Best in hindsight", sort=order, axis=alt.Axis(labelAngle=0)),
        y=alt.Y("offer:N", title="This method", sort=order),
    )
    shade = alt.Opacity("people:Q", scale=alt.Scale(type="sqrt", zero=True, range=[0.03, 0.5]), legend=None)
    return alt.LayerChart(
        layer=[
            cells.mark_rect(color=colour).encode(opacity=shade),
            cells.mark_text(fontSize=14).encode(text=alt.Text("people:Q", format=",")),
        ]
    ).properties(height=60 + 45 * len(order))
