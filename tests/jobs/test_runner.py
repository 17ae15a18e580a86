from core import activity
from core.jit import njit
from core.methods.pfl import Pfl
from core.predictors.progress import Step
from core.runs import prepare as prepared
from jobs.messages import Finished, Job
from jobs.runner import COMPILING, LIVE_POINTS, Reporter, Runner
from tests.db.cases import prepared_offers


def test_progress_is_sent_at_each_stage_and_not_at_each_step():
    sent = []
    report = Reporter(sent.append)
    for epoch in range(2_048):
        report(Step("training", epoch / 2_048, epoch, 1.0))
    report(Step("deciding", 0.0))
    assert [update.line for update in sent] == ["training", "deciding"]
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
    monkeypatch.setattr(activity, "BRIEF_SECONDS", 0)
    monkeypatch.setattr(activity, "BEAT_SECONDS", 0.001)
    sent, (ready, files) = [], prepared_offers()
    job = Job(ready.study.to_dict(), "pfl", 0, {}, None, (), None, {}, files.contents)
    assert isinstance(Runner(sent.append).run(job), Finished)
    assert any(COMPILING in update.line and not update.has_begun for update in sent)
    assert next(update.line for update in sent if update.has_begun) == "starting"
