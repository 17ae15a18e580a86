"""A study's averages as a table of text, and as LaTeX."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from core.errors import counted
from core.evaluation.averages import Average, Setting
from core.evaluation.metrics import Metric
from core.evaluation.report import Report
from core.tables.latex import to_latex


def spell_setting(setting: Setting) -> str:
    """Write a setting with the study file's own keys, such as "k = 2"."""
    return ", ".join(f"{key} = {value}" for key, value in setting.items())


def by_setting(
    averages: Iterable[Average], metric: Metric, title: Callable[[Setting], str] = spell_setting
) -> pd.DataFrame:
    """Return mean ± standard deviation as text, with a row per method and a column per setting."""
    rows: dict[str, dict[str, str]] = {}
    for one in averages:
        figure, missing = metric.write(one.mean, one.sd), not_done(one.not_done)
        cell = f"{figure} ({missing})" if one.seeds and missing else missing or figure
        rows.setdefault(one.name, {"Method": one.name})[title(one.setting) or metric.name] = cell
    return pd.DataFrame(rows.values())


def latex_table(report: Report, metric: Metric) -> str:
    return to_latex(
        by_setting(report.averages(metric.key), metric),
        caption(metric, len(report.study.seeds)),
        report.kept_starts(),
    )


def caption(metric: Metric, seeds: int) -> str:
    return f"{metric.axis}. {what_varies(seeds)}".strip()


def what_varies(seeds: int) -> str:
    """Say what the ± of a study's table stands for. With one seed there is none."""
    return f"Mean ± standard deviation over {seeds:,} seeds. The training varies, and not the data." * (
        seeds > 1
    )


def not_done(statuses: Mapping[str, int]) -> str:
    """Word the runs that gave no result, such as "1 run failed, 2 runs unfinished"."""
    states: Counter[str] = Counter()
    for status, count in statuses.items():
        states["unfinished" if status in ("queued", "running") else status] += count
    return ", ".join(f"{counted(count, 'run')} {state}" for state, count in states.items())
