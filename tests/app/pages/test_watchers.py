import pytest

from app import watchers
from app.sections import progress
from tests.app.pages.driving import visit
from tests.db.cases import submit_offers


@pytest.mark.parametrize(("tabs", "slowdown"), [(0, 1), (4, 1), (5, 2), (8, 2), (9, 4), (100, 4)])
def test_more_tabs_are_refreshed_less_often_until_they_are_gone(tabs, slowdown):
    watching = watchers.Watchers()
    for tab in [*range(tabs)] * 2:
        watching.note(str(tab), now=100)
    assert [watching.slowdown(now=101), watching.slowdown(now=100 + watchers.GONE_SECONDS)] == [slowdown, 1]


def test_a_tab_at_the_slowest_pace_still_counts():
    assert 2 * watchers.SLOWEST * progress.REFRESH_SECONDS < watchers.GONE_SECONDS


def test_tabs_that_only_open_a_running_study_slow_nobody(home, monkeypatch):
    monkeypatch.setattr(watchers, "_WATCHERS", watchers.Watchers())
    monkeypatch.setattr(watchers, "FEW", 0)
    monkeypatch.setattr(progress, "REFRESH_SECONDS", 10**6)
    visit("study", id=submit_offers(home))
    assert watchers.slowdown() == 1
