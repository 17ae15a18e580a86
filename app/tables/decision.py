"""One decision as a table."""

import pandas as pd

from app.text import words


def readable(frame: pd.DataFrame) -> pd.DataFrame:
    """`Replay.instance`, with what either decision takes at the top."""
    order = (
        (frame["decision"].ne(0) * 2 + frame["best"].ne(0)).sort_values(ascending=False, kind="stable").index
    )
    titles = {"decision": "This method", "best": "Best in hindsight"}
    return frame.loc[order].rename(columns=lambda name: titles.get(name) or words(name))
