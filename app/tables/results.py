"""Results summed up over seeds. `results` is `db.results.results_frame`, with each setting as its name."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import fmean, stdev
from typing import Any

import numpy as np
import pandas as pd

from app.tables.metrics import Metric
from app.text import MISSING, counted, duration, number, percent, result_name, words

SHARES = ("service_level",)  # among a problem's own figures
_STATES = {"failed": "failed", "cancelled": "cancelled", "queued": "unfinished", "running": "unfinished"}
_COLUMNS = ["method", "scenarios", "name", "setting", "mean", "sd", "seeds", "others"]


def over_seeds(results: pd.DataFrame, key: str) -> pd.DataFrame:
    """A row per method, scenario count and setting. `others` says what became of the seeds that are not done."""
    groups: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    counts: dict[str, set[int]] = defaultdict(set)
    columns = results["scenarios"].fillna(0), results["status"], results[key]
    for label, setting, *result in zip(results["label"], results["setting"], *columns, strict=True):
        groups[label][setting].append(result)
        counts[label] |= {int(result[0])} - {0}
    rows = [
        (label, count or None, result_name(label, count or None), setting, *_summed(group, count))
        for label, by_setting in groups.items()
        for count in sorted(counts[label]) or [0]
        for setting, group in by_setting.items()
    ]
    types = {"scenarios": "Int64", "mean": "float64", "sd": "float64"}
    return pd.DataFrame(rows, columns=_COLUMNS).astype(types)


def _summed(group: list[Any], count: int) -> tuple[float, float, int, str]:
    """A run that is not done has no scenario counts yet, so it is missing from each of them."""
    values = [value for scenarios, _, value in group if scenarios == count and np.isfinite(value)]
    others = Counter(_STATES[status] for _, status, _ in group if status != "done")
    return (
        fmean(values) if values else np.nan,
        stdev(values) if len(values) > 1 else np.nan,
        len(values),
        ", ".join(f"{counted(many, 'run')} {state}" for state, many in others.items()),
    )


def by_setting(summary: pd.DataFrame, metric: Metric, titles: Mapping[str, str]) -> pd.DataFrame:
    """`over_seeds` as text, with a row per method and a column per setting."""
    rows: dict[tuple[str, int], dict[str, str]] = {}
    for row in summary.fillna({"scenarios": 0}).itertuples():
        figure = metric.write(row.mean, row.sd)
        cell = f"{figure} ({row.others})" if row.seeds and row.others else row.others or figure
        start = {"Method": row.name, "What it does": titles[row.method]}
        rows.setdefault((row.method, row.scenarios), start)[row.setting or metric.name] = cell
    return pd.DataFrame(rows.values())


def for_download(summary: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    names = {"mean": f"{metric.key}_mean", "sd": f"{metric.key}_sd", "others": "seeds_not_done"}
    return summary.drop(columns="name").rename(columns=names)


def details(done: pd.DataFrame) -> pd.DataFrame:
    """The problem's own figures, such as waste, as text. `done` holds one setting's finished results."""
    figures = pd.DataFrame(list(done["details"]), index=done.index)
    means = _means(done[["label", "scenarios"]], figures)
    written = means.apply(lambda figure: figure.map(percent if figure.name in SHARES else number))
    return written.rename(columns=words).reset_index(names="Method", allow_duplicates=True)


def costs(done: pd.DataFrame) -> pd.DataFrame:
    """Each method's prediction error and what it took, as text. `done` holds one setting's finished results."""
    columns = {
        "mse": ("Prediction error (MSE)", number),
        "train_seconds": ("Training", duration),
        "inference_seconds": ("Per decision", duration),
        "epochs": ("Epochs", _whole),
        "solves": ("Solves in training", _whole),
    }
    if done["unproven"].any():
        columns["unproven"] = ("Solves stopped at a limit", number)
    means = _means(done[["label", "scenarios"]], done[list(columns)])
    written = {title: means[key].map(write) for key, (title, write) in columns.items()}
    return pd.DataFrame(written).reset_index(names="Method")


def _means(keys: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    means = figures.groupby([keys["label"], keys["scenarios"].fillna(0)], sort=False).mean()
    return means.set_axis([result_name(label, count or None) for label, count in means.index])


def _whole(value: float) -> str:
    return f"{value:,.0f}" if np.isfinite(value) else MISSING
