"""Renaming the columns of a table of decisions to the names in the user's own files."""

import math

import pandas as pd

from app.text import words
from core.study.schema import Study


def readable(table: pd.DataFrame, study: Study, **titles: str) -> pd.DataFrame:
    """Return a table of decisions for the screen: renamed by `under_own_names`, with computed numbers rounded.

    They keep about four digits. The column `instance` is dropped if there is only one instance.
    """
    if "instance" in table and table["instance"].nunique() == 1:
        table = table.drop(columns="instance")
    computed = table.select_dtypes(float).drop(columns=[*study.problem.parameters()], errors="ignore")
    sizes = computed.abs().where(computed != 0).median().dropna()
    decimals = {name: max(0, 3 - math.floor(math.log10(size))) for name, size in sizes.items()}
    return under_own_names(table.round(decimals), study, **titles)


def under_own_names(table: pd.DataFrame, study: Study, **titles: str) -> pd.DataFrame:
    """Return a table of decisions with the column names of the user's files, or those in `titles`.

    A parameter's column is dropped if a key column repeats it. If the new names would clash, none is changed.
    """
    keys = {"instance": study.data.instance, "item": study.data.item}
    display, fields = study.problem.display, type(study.problem).model_fields
    own = {name: bound if isinstance(bound, str) else fields[name].title for name, bound in study.problem}
    own |= {name: columns[0] for name, columns in keys.items() if len(columns) == 1}
    own |= {"decision": display.decision, "item": display.item or own.get("item")}
    own |= {name: name.removeprefix("key_") for name in table if name.startswith("key_")}
    repeated = [name for name in table if not name.startswith("key_") and f"key_{own.get(name)}" in table]
    table = table.drop(columns=repeated)
    names = [titles.get(name) or own.get(name) or words(name) for name in table]
    return table.set_axis(names if len(set(names)) == len(names) else table.columns, axis="columns")
