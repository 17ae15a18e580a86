import time

from core.jit import njit
from core.methods.pfl import Pfl
from core.predictors.progress import Step
from core.runs import prepare as prepared
from jobs.messages import Finished, Job
from jobs.runner import COMPILING, LIVE_POINTS, PREPARING, Reporter, Runner
from tests.db.cases import prepared_offers


def test_progress_is_sent_by_the_clock_and_not_by_the_step(monkeypatch):
    sent, clock = [], [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    report = Reporter(sent.append)
    for epoch in range(2_048):
        clock[0] = epoch / 1_024
        report(Step("training", epoch / 2_048, epoch, 1.0))
    report(Step("deciding", 0.0))
    assert [news.stage for news in sent] == ["training"] * 8 + ["deciding"]
    assert LIVE_POINTS / 2 < len(sent[-1].curve) <= LIVE_POINTS


def test_two_studies_that_take_turns_are_each_read_once(monkeypatch):
    read, prepare, runner = [], prepared.prepare, Runner(lambda _: None)
    monkeypatch.setattr(
        prepared, "prepare", lambda study, *a, **k: read.append(study.name) or prepare(study, *a, **k)
    )
    for name in "ABABCBA":
        ready, files = prepared_offers(name=name)
        job = Job(ready.study.to_dict(), "pfl", 0, {}, None, (), None, {}, files.contents)
        assert isinstance(runner.run(job), Finished)
    assert read == list("ABCA")


def test_a_run_says_while_it_compiles_and_then_goes_back_to_its_stage(monkeypatch):
    inner = njit(cache=False)(lambda: 1)
    outer = njit(cache=False)(lambda: inner() + 1)
    monkeypatch.setattr(Pfl, "warm_up", lambda _: outer())
    sent, (ready, files) = [], prepared_offers()
    job = Job(ready.study.to_dict(), "pfl", 0, {}, None, (), None, {}, files.contents)
    assert isinstance(Runner(sent.append).run(job), Finished)
    assert [update.stage for update in sent[:3]] == [COMPILING, PREPARING.stage, "starting"]
