"""A study's runs as tables: their states, their failures, their curves and what they chose."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any, TypeAlias

import pandas as pd

from app.text import counted, duration, setting_name, words
from core.activity import LONG_SECONDS, time_left
from core.charts.curves import points_of
from core.evaluation.formats import number
from db.runs import Run
from db.studies import Counts

Diagnostics: TypeAlias = Mapping[int, Mapping[str, Any]]  # by run


def state(counts: Counts) -> str:
    if counts.active:
        return f"{counts.ended:,} of {counted(counts.total, 'run')} finished"
    stopped = {"failed": counts.failed, "cancelled": counts.cancelled}
    return ", ".join(f"{counted(many, 'run')} {what}" for what, many in stopped.items() if many) or "Done"


def time_to_go(runs: Sequence[Run]) -> str:
    """Estimate a study's time left from each method's finished runs. Empty if it is short, or a method has none."""
    taken = defaultdict[str, list[float]](list)
    for run in runs:
        if run.status == "done" and run.started and run.ended:
            taken[run.label].append((run.ended - run.started).total_seconds())
    shares, workers = {"queued": 1.0, "running": 0.5}, sum(run.status == "running" for run in runs)
    waiting = [run for run in runs if run.status in shares]
    if not workers or any(run.label not in taken for run in waiting):
        return ""
    means = {label: fmean(seconds) for label, seconds in taken.items()}
    left = sum(shares[run.status] * means[run.label] for run in waiting) / workers
    return f"About {time_left(left)}." if left >= LONG_SECONDS else ""


def latest(runs: Sequence[Run], count: int) -> list[Run]:
    """Return the `count` runs that started last, the earliest first."""
    return sorted((run for run in runs if run.started), key=attrgetter("started"))[-count:]


def run_name(run: Run, settings: Mapping[str, str]) -> str:
    """Name a run by its method, setting and seed. `settings` maps each setting's name to its title."""
    return ", ".join(filter(None, (run.label, settings[setting_name(run.setting)], f"seed {run.seed}")))


def failures(runs: Sequence[Run]) -> list[str]:
    """Return a sentence for each pair of a method and a reason for failing, with the number of such runs."""
    reasons = Counter((run.label, run.error) for run in runs if run.status == "failed")
    return [
        f"{counted(many, 'run')} of “{label}” failed: {error}" for (label, error), many in reasons.items()
    ]


def run_list(runs: Sequence[Run], settings: Mapping[str, str]) -> pd.DataFrame:
    rows = [
        {
            "Run": run.id,
            "Method": run.label,
            "Setting": settings[setting_name(run.setting)],
            "Seed": run.seed,
            "Status": run.status,
            "Took": duration((run.ended - run.started).total_seconds()) if run.started and run.ended else "",
            "Reason": run.error or "",
        }
        for run in runs
    ]
    frame = pd.DataFrame(rows)
    return frame.loc[:, (frame != "").any()]


def curve_points(runs: Sequence[Run], diagnostics: Diagnostics) -> pd.DataFrame:
    return points_of(
        (run.label, run.id, run.seed, diagnostics.get(run.id, {}).get("curve", [])) for run in runs
    )


def chosen_options(runs: Sequence[Run], diagnostics: Diagnostics) -> pd.DataFrame:
    """Return a table of the options that runs chose on the validation part: Method, Seed and Chosen, all as text.

    A run that chose none has no row.
    """
    rows = [
        (run.label, str(run.seed), ", ".join(_options(chosen)))
        for run in sorted(runs, key=lambda run: run.label)
        if (chosen := diagnostics.get(run.id, {}).get("chosen"))
    ]
    return pd.DataFrame(rows, columns=["Method", "Seed", "Chosen"])


def _options(chosen: Mapping[str, Any]) -> list[str]:
    written = []
    for key, value in chosen.items():
        if isinstance(value, Mapping):
            written += _options({inner: held for inner, held in value.items() if inner != "name"})
        else:
            written.append(f"{words(key).lower()} {number(value) if isinstance(value, float) else value}")
    return written
