from itertools import count

import pytest
from streamlit.runtime.caching import cache_utils

from app.sections.progress import is_redraw_due
from app.snapshot import has_hardly_moved, recent_snapshot, snapshot
from core.examples.registry import EXAMPLES
from core.runs.prepare import prepare
from core.study.file import read_study
from core.tables import Files
from db import queue
from db.studies import Counts
from db.submitting import submit
from tests.db.cases import finish_here, submit_offers


def test_a_study_is_read_whenever_the_caches_clock_moves(home, monkeypatch):
    """Streamlit raises a KeyError if an entry's ttl ends between its test for the key and its read."""
    files = Files(contents=EXAMPLES["set-cover"].files())
    study = submit(home, prepare(read_study(files.read("study.toml")), files), files)
    clock = count(step=0.1)
    monkeypatch.setattr(cache_utils, "TTLCACHE_TIMER", lambda: next(clock))
    monkeypatch.setattr("streamlit.runtime.caching.cache_resource_api._resource_caches._function_caches", {})
    for pause in range(40):
        for _ in range(pause % 7):
            next(clock)
        assert snapshot(home, study).stored.id == study


@pytest.mark.parametrize(
    ("queued", "done", "done_then", "seconds", "due"),
    [
        (9, 1, 0, 7, True),
        (9, 1, 0, 2, False),
        (99, 101, 100, 7, False),
        (99, 101, 100, 61, True),
        (0, 101, 100, 0, True),
    ],
)
def test_the_page_is_redrawn_when_the_results_may_have_moved(queued, done, done_then, seconds, due):
    assert is_redraw_due(Counts(queued=queued, done=done), done_then, seconds) == due


@pytest.mark.parametrize(
    ("now", "hardly"),
    [
        (Counts(queued=10, done=20), True),
        (Counts(queued=6, done=24), True),
        (Counts(queued=5, done=25), False),
        (Counts(queued=9, done=20, failed=1), False),
        (Counts(queued=9, done=20, cancelled=1), False),
        (Counts(queued=15, done=20), False),
    ],
)
def test_only_a_few_more_finished_runs_leave_a_snapshot_in_use(now, hardly):
    assert has_hardly_moved(Counts(queued=10, done=20), now) == hardly


def test_a_snapshot_is_kept_until_it_is_old_or_the_study_ends(home, monkeypatch):
    study = submit_offers(home, seeds=8)

    def results_after(runs):
        for _ in range(runs):
            finish_here(home, queue.claim_next(home))
        return len(recent_snapshot(home, study).done)

    monkeypatch.setattr("app.snapshot.STALE_SECONDS", 10**6)
    assert [results_after(6), results_after(1)] == [6, 6]
    with monkeypatch.context() as later:
        later.setattr("app.snapshot.STALE_SECONDS", 0)
        assert results_after(0) == 7
    assert results_after(1) == 8
