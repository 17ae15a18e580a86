"""A study's results as the Study page needs them, worked out once for all the tabs that show it."""

import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar

import altair as alt
import pandas as pd
import streamlit as st

from app.tables.setup import setting_title
from app.text import setting_name
from core.charts.style import method_colours, specification
from core.evaluation.averages import Average
from core.evaluation.report import Report
from core.evaluation.verdict import Verdict
from core.methods.names import method_names
from db.home import Home
from db.results import read_report, read_titles, results_frame
from db.runs import Run, list_runs
from db.studies import Counts, StoredStudy, count_runs, get_study

T = TypeVar("T")

# A running study's page may lag this long behind its runs, unless this many times as many have ended.
STALE_SECONDS, NOTABLE_GROWTH = 60, 1.25
_CACHE_SIZE = 200


@dataclass(frozen=True)
class Snapshot:
    """A study's results at one moment.

    Shared by all browser tabs. A new one is made when one of the study's runs is added, ends or restarts.
    """

    home: Home
    stored: StoredStudy
    version: int
    counts: Counts
    results: pd.DataFrame  # `results_frame`, with each setting as its name
    taken: float = field(default_factory=time.monotonic)
    _cache: dict[Hashable, tuple[Lock, list[Any]]] = field(default_factory=dict)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Cache `make()` under `key`. If several browser tabs ask at once, one makes it and the others wait."""
        for oldest in list(self._cache)[:-_CACHE_SIZE]:
            self._cache.pop(oldest, None)
        lock, value = self._cache.setdefault(key, (Lock(), []))
        with lock:
            if not value:
                value.append(make())
        return value[0]

    def drawing(self, key: Hashable, setting: str, draw: Callable[[], alt.TopLevelMixin]) -> dict[str, Any]:
        """Return the Vega-Lite dict of the chart that `draw` makes, cached by `key` and `setting`.

        Its title names the setting, so that a download does too.
        """
        return self.once((key, setting), lambda: specification(draw(), self.setting_titles[setting]))

    @cached_property
    def settings(self) -> list[str]:
        """Each setting's name in addresses and downloads, such as "K 2"."""
        return list(self.setting_titles)

    @cached_property
    def setting_titles(self) -> dict[str, str]:
        """Each setting's title for readers, such as "How many to choose: 2", by its name in `settings`."""
        study = self.stored.study
        return {setting_name(setting): setting_title(study, setting) for setting in study.settings()}

    @cached_property
    def colours(self) -> dict[str, str]:
        """Each method's colour in the charts, by its name."""
        return method_colours(self.names.values())

    @cached_property
    def names(self) -> dict[str, str]:
        """Each method's name for readers, by its label in the study file."""
        return method_names(self.stored.study.methods, titles=read_titles(self.home, self.stored.id))

    @cached_property
    def done(self) -> pd.DataFrame:
        return self.results[self.results["status"] == "done"]

    @property
    def report(self) -> Report:
        return self.once("report", lambda: read_report(self.home, self.stored.id, self.stored.study.brief))

    def as_now_worded(self) -> "Snapshot":
        """Return this snapshot with the study's latest name, note, units and period, which can change at any time."""
        now, then = get_study(self.home, self.stored.id), self.stored
        if _wording(now) == _wording(then):
            return self
        study = then.study.model_copy(update={"name": now.study.name, "brief": now.study.brief})
        stored = replace(then, study=study, note=now.note)
        return self.once(_wording(now), lambda: replace(self, stored=stored, _cache={}))

    def within(self, setting: str) -> pd.DataFrame:
        """The finished results of one setting."""
        return self.done[self.done["setting"] == setting]

    def averages(self, setting: str, key: str) -> list[Average]:
        """Return each method's average of the metric `key` over one setting's finished runs.

        They have the methods' names for readers, and amounts are scaled to the study's period.
        """
        return self._known(self.report.shown(key, self.verdict(setting).setting, only_done=True))

    def details(self, setting: str) -> dict[str, list[Average]]:
        """Return, for each of the problem's own figures such as waste, each method's average as in `averages`."""
        details = self.report.shown_details(self.verdict(setting).setting, only_done=True)
        return {key: self._known(averages) for key, averages in details.items()}

    def _known(self, averages: Iterable[Average]) -> list[Average]:
        """Drop the averages of any method that was added to the study after this snapshot was made."""
        return [one for one in averages if one.label in self.colours]

    def named_runs(self, runs: Iterable[Run]) -> list[Run]:
        """Replace each run's label by its method's name.

        A method that was added after this snapshot keeps its label until the page is drawn again.
        """
        return [replace(run, label=self.names.get(run.label, run.label)) for run in runs]

    def verdict(self, setting: str) -> Verdict:
        return self.report.verdicts[self.settings.index(setting)]


def _wording(stored: StoredStudy) -> Hashable:
    return stored.study.name, stored.note, stored.study.brief


def current_runs(home: Home, study_id: int) -> tuple[Counts, list[Run]]:
    """Return a study's current counts of runs, and the runs with their progress of at most a second ago."""
    counts = count_runs(home, [study_id])[study_id]
    return counts, _runs(home, str(home.folder), study_id, counts, int(time.monotonic()))


def version_of(runs: list[Run]) -> int:
    return hash(tuple((run.id, run.ended) for run in runs))


def snapshot(home: Home, study_id: int) -> Snapshot:
    counts, runs = current_runs(home, study_id)
    return _snapshot(home, str(home.folder), study_id, version_of(runs), counts)


def recent_snapshot(home: Home, study_id: int) -> Snapshot:
    """Return a snapshot of a study. While it runs, this may be the last one, up to `STALE_SECONDS` old.

    That one is reused if only a few more runs have finished, since making one takes longer than the rest of the page.
    """
    latest = _latest(str(home.folder), study_id)
    if latest:
        counts, age = current_runs(home, study_id)[0], time.monotonic() - latest[0].taken
        if age < STALE_SECONDS and has_hardly_moved(latest[0].counts, counts):
            return latest[0]
    latest[:] = [snapshot(home, study_id)]
    return latest[0]


def has_hardly_moved(then: Counts, now: Counts) -> bool:
    """Whether a study is still running, and all that has happened is that a few more of its runs are done."""
    same = (now.total, now.failed, now.cancelled) == (then.total, then.failed, then.cancelled)
    return now.active and same and now.ended < NOTABLE_GROWTH * then.ended


# No cache here has a ttl: Streamlit raises a KeyError if an entry expires while it is being read.
@st.cache_resource(max_entries=64, show_spinner=False)
def _runs(_home: Home, folder: str, study_id: int, counts: Counts, second: int) -> list[Run]:
    return list_runs(_home, study_id)


@st.cache_resource(max_entries=24, show_spinner=False)
def _snapshot(_home: Home, folder: str, study_id: int, version: int, _counts: Counts) -> Snapshot:
    results = results_frame(_home, study_id)
    results["setting"] = results["setting"].map(setting_name)
    # Read second, so that it has every method that the results have.
    return Snapshot(_home, get_study(_home, study_id), version, _counts, results)


@st.cache_resource(max_entries=24, show_spinner=False)
def _latest(folder: str, study_id: int) -> list[Snapshot]:
    """Return the cached list in which `recent_snapshot` keeps a study's last snapshot. It starts empty."""
    return []
