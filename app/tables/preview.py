"""An uploaded table as it was read."""

import pandas as pd

from core.errors import InputError
from core.tables import Table

ROWS = 5


def preview(table: Table) -> tuple[pd.DataFrame, list[str]]:
    """The first rows under a row of each column's type, and why some columns have none."""
    kinds, doubts = {}, []
    for column in table.columns:
        try:
            kinds[column] = table.kind(column).upper()
        except InputError as error:
            kinds[column] = "UNCLEAR"
            doubts.append(str(error))
    head = table.head(ROWS).rename(index=lambda line: f"Row {line}")
    return pd.concat([pd.DataFrame(kinds, index=["Read as"]), head]).fillna(""), doubts
