"""Reading back what a plan decided."""

import pandas as pd

from core.plans.reading_back import decisions_table, find_versions
from db.home import Home
from db.plans.names import get_plan
from db.plans.records import read_version, read_versions
from db.plans.scoring import with_problems


def recorded_decisions(home: Home, name: str, list_name: str, version: int | None = None) -> pd.DataFrame:
    """A list as it stands, or one of its versions, with a row per decision."""
    plan = get_plan(home, name)
    lines = find_versions(read_versions(home, plan), list_name, version)
    records = [read_version(home, plan, line) for line in lines]
    tables = [decisions_table(record, *problem) for record, problem, _ in with_problems(home, records)]
    return pd.concat(tables, ignore_index=True)
