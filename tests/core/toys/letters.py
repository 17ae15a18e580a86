"""A toy kind of decision: every item gets a letter, which accepts or declines it."""

import altair as alt
import numpy as np
import pandas as pd

from core.decisions.kinds.kind import Kind


class Letters(Kind):
    def columns(self, decisions):
        return super().columns(decisions) | {"letter": np.where(decisions > 0, "accept", "decline")}

    def totals(self, table):
        return {"Letters that decline": str(table["letter"].eq("decline").sum())}

    def ranks(self, problem, decisions, prediction, predicted):
        return pd.DataFrame({"rank": pd.Series(prediction).rank(ascending=False).astype(int)})

    def picture(self, table, colour):
        bars = alt.Chart(table[["letter"]]).mark_bar(color=colour)
        return bars.encode(x="letter:N", y=alt.Y("count()", title="Letters to send"))
