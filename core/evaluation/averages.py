"""A study's results averaged over its seeds. The command, the pages, the downloads and Python all show these."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from statistics import fmean, stdev
from typing import Any, Self

import numpy as np
import pandas as pd

from core.evaluation.formats import result_name

Setting = Mapping[str, float]


@dataclass(frozen=True)
class Average:
    """One metric's mean and standard deviation over the seeds, for one method, setting and number of scenarios."""

    label: str
    scenarios: int | None
    setting: Setting
    mean: float  # NaN if no run has the figure
    sd: float  # NaN if fewer than two have
    seeds: int  # how many values are behind the mean
    not_done: dict[str, int]  # the number of runs that are not done, by their status
    runs: list[int]

    @property
    def name(self) -> str:
        return result_name(self.label, self.scenarios)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Return this average with its method's label replaced by the name for readers that `names` gives."""
        return replace(self, label=names[self.label])


def over_seeds(results: pd.DataFrame, key: str) -> list[Average]:
    """Average the metric `key` over the seeds, for each method, setting and number of scenarios.

    `results` has that column, and run, label, setting, scenarios and status.
    """
    figures = results[["run", "label", "setting", "scenarios", "status"]].assign(value=results[key])
    groups: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    counts: dict[str, set[int]] = defaultdict(set)
    for result in figures.astype({"scenarios": float, "value": float}).fillna({"scenarios": 0}).itertuples():
        groups[result.label][str(result.setting)].append(result)
        counts[result.label] |= {int(result.scenarios)} - {0}
    return [
        _average(group, count)
        for label, by_setting in groups.items()
        for count in sorted(counts[label]) or [0]
        for group in by_setting.values()
    ]


def as_frame(averages: Iterable[Average]) -> pd.DataFrame:
    """Return a row for each average, and a column for each of its fields."""
    columns = [field.name for field in fields(Average)]
    frame = pd.DataFrame(map(asdict, averages), columns=columns, dtype=object)
    return frame.astype({"mean": float, "sd": float, "seeds": int})


def _average(group: list[Any], count: int) -> Average:
    # A run that is not done has no number of scenarios yet, so it belongs to each of its method's rows.
    own = [result for result in group if result.scenarios in (count, 0)]
    values = [result.value for result in own if np.isfinite(result.value)]
    return Average(
        label=group[0].label,
        scenarios=count or None,
        setting=group[0].setting,
        mean=fmean(values) if values else np.nan,
        sd=stdev(values) if len(values) > 1 else np.nan,
        seeds=len(values),
        not_done=dict(Counter(result.status for result in own if result.status != "done")),
        runs=[result.run for result in own],
    )
