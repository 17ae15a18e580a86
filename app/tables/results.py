"""A study's averages as the Study page's tables, with the sentences that explain them."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from app.text import duration, setting_name, words
from core.evaluation.averages import Average, as_frame
from core.evaluation.formats import number, percent
from core.evaluation.metrics import NORMALIZED_REGRET, RELATIVE_REGRET, Metric
from core.evaluation.table import not_done
from core.problems.display import Display

_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "mse": ("Prediction error (mean squared)", number),
    "train_seconds": ("Time to train", duration),
    "inference_seconds": ("Time per decision", duration),
    "epochs": ("Passes over the data", lambda count: number(count, 1)),
    "solves": ("Decisions tried in training", lambda count: number(count, 1)),
    "unproven": ("Decisions stopped at a limit", lambda count: number(count, 1)),
}


def worked_example(averages: Sequence[Average], metric: Metric, maximise: bool) -> str:
    """Return a sentence on what the largest mean regret means, since 474% is easily misread. "" if none is above 0."""
    if not (worst := _worst(averages)):
        return ""
    how = "in the average decision" if metric == RELATIVE_REGRET else "in total"
    return f"So {metric.write(worst.mean)} means {_of_the_best(worst.mean, metric, maximise)} {how}."


def in_total(relative: Sequence[Average], normalized: Sequence[Average], maximise: bool) -> str:
    """Return a sentence that gives the normalized regret of the method with the largest relative regret.

    The two lists of averages are in the same order.
    """
    if not (worst := _worst(relative)):
        return ""
    total = _of_the_best(normalized[relative.index(worst)].mean, NORMALIZED_REGRET, maximise)
    return f"In total, where large decisions count for more, it comes to {total}."


def _worst(regrets: Sequence[Average]) -> Average | None:
    return max((one for one in regrets if one.mean > 0), key=lambda one: one.mean, default=None)


def _of_the_best(regret: float, metric: Metric, maximise: bool) -> str:
    if not maximise:
        return f"{number(1 + regret)} times the best cost"
    if regret > 1:
        return f"a loss of {metric.write(regret - 1)} of the best value"
    return f"{metric.write(1 - regret)} of the best value"


def for_download(averages: Sequence[Average], metric: Metric) -> pd.DataFrame:
    names = {"label": "method", "mean": f"{metric.key}_mean", "sd": f"{metric.key}_sd"}
    figures = as_frame(averages).drop(columns=["not_done", "runs"]).astype({"scenarios": "Int64"})
    return figures.rename(columns=names).assign(
        setting=[setting_name(one.setting) for one in averages],
        seeds_not_done=[not_done(one.not_done) for one in averages],
    )


def worst_decisions(worst: pd.DataFrame, objective: str) -> pd.DataFrame:
    """Return `Losses.worst` as text to show. `objective` is a noun, such as "Cost"."""
    titles = {"achieved": objective, "best": "Best in hindsight", "regret": "Lost"}
    figures = {title: worst[key].map(lambda value: number(value, 4, False)) for key, title in titles.items()}
    return pd.DataFrame(
        {"Decision": worst["instance"], **figures, "Share of all losses": worst["fraction"].map(percent)}
    )


def mean_table(averages: Mapping[str, Sequence[Average]]) -> pd.DataFrame:
    """Return a table with a row per method: its name as `method`, then its mean for each figure in `averages`.

    Every figure must list the same methods in the same order.
    """
    methods = [one.name for one in next(iter(averages.values()))]
    return pd.DataFrame(
        {"method": methods} | {key: [one.mean for one in own] for key, own in averages.items()}
    )


def training_figures(averages_of: Callable[[str], Sequence[Average]]) -> pd.DataFrame:
    """Return a table with a row per method, of its mean prediction error, times, epochs and solves.

    `averages_of` gives the methods' averages of a metric. The column `unproven` is left out if it is all zero.
    """
    means = mean_table({key: averages_of(key) for key in _FIGURES})
    return means if means["unproven"].any() else means.drop(columns="unproven")


def as_text(means: pd.DataFrame, display: Display) -> pd.DataFrame:
    """Return a `mean_table` as text to show, with titles for its columns and its figures rounded."""
    columns = {"Method": means["method"]}
    for key in means.columns[1:]:
        title, write = _FIGURES.get(key) or (
            display.details.get(key, words(key)),
            percent if key in display.shares else number,
        )
        columns[title] = means[key].map(write)
    return pd.DataFrame(columns)
