"""A finished run's policy, replayed on its test part for the pages that show single decisions."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import pandas as pd
import streamlit as st

from app.snapshot import Snapshot
from core.decisions.hindsight import Hindsight
from core.decisions.stock_trace import stock_trace
from core.evaluation.formats import result_name
from core.runs.importance import input_importance
from core.runs.losses import Losses
from core.runs.prepare import PreparedStudy, prepare
from core.runs.replay import Replay
from db.errors import NotFoundError
from db.results import read_outcomes
from db.runs import read_policy
from db.studies import StoredStudy
from db.uploads import Uploads

# One at a time: a replay holds a study's data in memory, and must not crowd out the other tabs' pages.
_REPLAY_LOCK = Lock()
_LINE_POINTS = 100


def representatives(done: pd.DataFrame) -> dict[str, tuple[str, int, int | None]]:
    """Pick the run of least validation regret for each method and number of scenarios, from finished results.

    Return (label, run id, number of scenarios or None) for each, keyed by its `result_name`.
    """
    chosen = done.sort_values("validation_regret", kind="stable").drop_duplicates(["label", "scenarios"])
    ordered = chosen.sort_values(["scenarios", "run"], na_position="first")
    rows = ordered[["label", "run", "scenarios"]].to_dict("split")["data"]  # with None for a missing count
    return {result_name(label, scenarios): (label, run, scenarios) for label, run, scenarios in rows}


def tested_instances(study: Snapshot) -> list[str]:
    """List the test instances' names. With folds they are the last fold's, whose policy a run keeps."""
    with prepared_in_turn(study) as prepared:
        return list(prepared.folds[-1].test.names)


def one_decision(study: Snapshot, run: int, scenarios: int | None, instance: str) -> Hindsight:
    with _replay(study, run, scenarios) as replay:
        return Hindsight.of(replay, instance)


def traced_stock(study: Snapshot, run: int, scenarios: int | None) -> pd.DataFrame:
    with _replay(study, run, scenarios) as replay:
        return stock_trace(replay)


def losses(study: Snapshot, run: int, scenarios: int | None) -> Losses:
    outcomes = read_outcomes(study.home, run, scenarios)
    if outcomes is None:
        raise NotFoundError("run", run)
    with _replay(study, run, scenarios) as replay:
        return Losses.of(replay, outcomes)


def importance(study: Snapshot, run: int, scenarios: int | None) -> pd.DataFrame:
    results = study.done[study.done["run"] == run]
    seconds = results.loc[results["scenarios"].fillna(0) == (scenarios or 0), "inference_seconds"].max()
    with _replay(study, run, scenarios) as replay:
        return input_importance(replay, seconds, study.stored.summary.sequential)


def fits(study: Snapshot, setting: str) -> tuple[pd.DataFrame, pd.DataFrame, tuple[str, str]] | None:
    """Return what `fitted_lines` draws: the true points, each method's predictions, and the names of the two axes.

    It is None unless the study has a single numeric input and the setting has a finished run.
    """
    runs = {label: run for label, run, _ in representatives(study.within(setting)).values()}
    lines = []
    for label, run in runs.items():
        with _replay(study, run, None) as replay:
            if (found := replay.line()) is None:
                return None
        points, fitted, *names = found
        lines.append(fitted.iloc[:: max(len(fitted) // _LINE_POINTS, 1)].assign(method=study.names[label]))
    return (points, pd.concat(lines), (names[0], names[1])) if lines else None


@contextmanager
def prepared_in_turn(study: Snapshot) -> Iterator[PreparedStudy]:
    with _REPLAY_LOCK:
        yield _prepared(
            study.stored, str(study.home.folder), study.stored.id, len(study.stored.study.methods)
        )


@contextmanager
def _replay(study: Snapshot, run: int, scenarios: int | None) -> Iterator[Replay]:
    with prepared_in_turn(study) as prepared:
        yield Replay(prepared, read_policy(study.home, run), scenarios)


@st.cache_resource(max_entries=2, show_spinner=False)
def _prepared(_stored: StoredStudy, folder: str, study_id: int, methods: int) -> PreparedStudy:
    # `Files` caches the tables that it reads. The snapshot's own would keep them in memory for too long.
    return prepare(_stored.study, Uploads(_stored.files.folder), check=False)
