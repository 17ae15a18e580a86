"""The table that an analyst would fit a model to, made from the raw columns and none of dflboard's built inputs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.runs.prepare import PreparedStudy

LAGS = (1, 2, 3, 7, 14, 21, 28)


@dataclass(frozen=True)
class Table:
    """A model learns (targets - centre) / scale from `inputs`. All have a row for each of the layout's."""

    name: str
    inputs: pd.DataFrame  # numbers with NaN for blanks, and categories
    centre: Floats | float = 0.0
    scale: Floats | float = 1.0

    def design(self, fitted: Ints) -> Floats:
        """For a linear model: categories one-hot, skewed amounts also as logarithms, and numbers standardised."""
        numbers, categories = self.inputs.select_dtypes("number"), self.inputs.select_dtypes("category")
        seen = numbers.iloc[fitted]
        skewed = numbers.loc[:, (seen.min() >= 0) & (seen.skew() > 2) & (seen.nunique() > 2)]
        numbers = numbers.join(np.log1p(skewed.clip(lower=0)).add_prefix("log "))
        seen = numbers.iloc[fitted]
        standardised = ((numbers - seen.mean()) / seen.std().replace(0, 1)).fillna(0)
        return np.hstack([standardised, *(pd.get_dummies(categories[name]) for name in categories)])


@dataclass(frozen=True)
class Days:
    """A history as a frame with a row per day and a column per series: an item, or an hour of the day."""

    values: pd.DataFrame
    day: Ints  # (rows,) each of the layout's rows in that frame
    series: Ints  # (rows,)

    @classmethod
    def of(cls, prepared: PreparedStudy) -> Self:
        timeline = prepared.dataset.history.timeline
        times = pd.DatetimeIndex(timeline.clock.starts(timeline.periods))
        series = pd.factorize(24 * timeline.items + times.hour, sort=True)[0]
        values = pd.Series(prepared.targets[:, 0]).groupby([times.normalize(), series]).mean().unstack()
        values = values.asfreq("D")
        return cls(values, values.index.get_indexer(times.normalize()), series)

    def rows(self, frame: pd.DataFrame | Floats) -> Floats:
        """(rows,) From the shape of `values`."""
        return np.asarray(frame)[self.day, self.series]

    def recent(self, count: int, every: int = 1) -> pd.DataFrame:
        """Each row's values of the last `count` days, or with `every` = 7, of the last same weekdays."""
        return pd.DataFrame(
            {back: self.rows(self.values.shift(every * back)) for back in range(1, count + 1)}
        )


def tables(prepared: PreparedStudy) -> list[Table]:
    """The study's input columns. A history adds a calendar and lags, plain or relative to its level."""
    rows = prepared.dataset.layout.rows
    given = pd.DataFrame(
        {
            name: rows.numbers(name) if kind == "number" else pd.Categorical(rows.text(name))
            for name, kind in prepared.dataset.kinds.items()
        },
        index=range(len(rows)),
    )
    if prepared.study.data.history is None:
        return [Table("columns", given)]
    days = Days.of(prepared)
    known, dates = days.values.shift(1), days.values.index[days.day]
    levels = pd.DataFrame(
        {f"lag {lag}": days.rows(days.values.shift(lag)) for lag in LAGS}
        | {f"mean of {count}": days.recent(count).mean(axis=1) for count in (7, 28, 91)}
        | {f"weekday mean of {count}": days.recent(count, 7).mean(axis=1) for count in (4, 13)}
    )
    centre = levels["mean of 28"].fillna(0)
    scale = days.recent(91).std(axis=1).fillna(1).clip(lower=0.3)
    levels = levels.apply(lambda column: column.fillna(centre))
    surprise = known - known.rolling(28, min_periods=1).mean()
    given = given.assign(
        series=pd.Categorical(days.series),
        weekday=pd.Categorical(dates.day_of_week),
        deviation=days.recent(28).std(axis=1),
        yesterday_overall=surprise.mean(axis=1).to_numpy()[days.day],
    )
    if prepared.study.data.history.horizon:
        given["last_hour"] = surprise.iloc[:, -1].to_numpy()[days.day]
        given["hour_and_weekend"] = pd.Categorical(2 * days.series + (dates.day_of_week > 4))
    if np.ptp(days.day[prepared.folds[0].train.rows]) >= 365:
        given["month"] = pd.Categorical(dates.month)
    relative = levels.sub(centre, axis=0).div(scale, axis=0)
    return [
        Table("plain", given.join(levels)),
        Table("relative", given.join(relative), centre.to_numpy()[:, None], scale.to_numpy()[:, None]),
    ]
