from concurrent.futures import ThreadPoolExecutor

import numpy as np

from db import queue
from db.results import read_outcomes, result_records, results_frame
from db.runs import cancel, get_run, list_runs, read_diagnostics, read_policy, retry
from db.submitting import queue_refit
from tests.db.cases import finish_here, submit_offers
from tests.refusals import refused


def claims(home):
    lane = -1
    while claim := queue.claim_next(home, lane):
        lane = claim.lane
        yield claim


def test_studies_take_turns_and_a_collection_takes_one(home):
    submit_offers(home, seeds=2, collection="paper")
    submit_offers(home, seeds=2, collection="paper")
    submit_offers(home, seeds=3)
    assert [claim.study_id for claim in claims(home)] == [1, 3, 1, 3, 2, 3, 2]


def test_a_refit_does_not_wait_for_its_study(home):
    submit_offers(home, seeds=3)
    first = queue.claim_next(home)
    finish_here(home, first)
    refit = queue_refit(home, first.id)
    assert queue.claim_next(home, first.lane).id == refit


def test_no_run_is_claimed_twice(home):
    submit_offers(home, seeds=40)
    with ThreadPoolExecutor(4) as threads:
        taken = threads.map(lambda _: [claim.id for claim in claims(home)], range(4))
    assert sorted(run for runs in taken for run in runs) == list(range(1, 41))


def test_what_a_run_returned_is_what_is_read(home):
    study_id = submit_offers(home, seeds=2)
    output = finish_here(home, queue.claim_next(home))
    queue.fail(home, queue.claim_next(home), "No luck.")

    done, failed = result_records(home, study_id)
    assert done.items() >= output.results[0].metrics.items()
    assert (failed["status"], failed["error"], failed["regret"]) == ("failed", "No luck.", None)
    assert results_frame(home, study_id)["regret"].isna().tolist() == [False, True]
    assert read_policy(home, 1) == output.policy
    np.testing.assert_array_equal(read_outcomes(home, 1).regret, output.results[0].outcomes.regret)
    with refused("wrong_state", "Run 2 failed"):
        read_policy(home, 2)


def test_a_curve_that_is_not_a_number_reads_as_null(home):
    submit_offers(home)
    queue.note_progress(home, queue.claim_next(home), "training", 0.5, [{"validation": np.float32("nan")}])
    assert read_diagnostics(home, [1])[1]["curve"] == [{"validation": None}]


def test_an_attempt_from_before_a_cancel_and_retry_cannot_end_the_run(home):
    study_id = submit_offers(home)
    stale = queue.claim_next(home)
    assert (cancel(home, study_id), retry(home, study_id)) == (1, 1)
    fresh = queue.claim_next(home)
    queue.finish(home, stale, [], b"stale", {})
    queue.fail(home, stale, "stale")
    assert (queue.is_current(home, stale), queue.is_current(home, fresh)) == (False, True)


def test_three_interruptions_fail_a_run_and_clean_stops_do_not_count(home):
    study_id = submit_offers(home)
    for _ in range(4):
        queue.release(home, queue.claim_next(home))
    queue.lose(home, queue.claim_next(home), "one")
    queue.claim_next(home)
    queue.recover(home)
    assert get_run(home, 1).status == "queued"
    queue.lose(home, queue.claim_next(home), "its worker was killed")
    assert get_run(home, 1).status == "failed"
    assert "3 times, last because its worker was killed" in get_run(home, 1).error

    retry(home, study_id)
    assert (get_run(home, 1).attempts, get_run(home, 1).error) == (0, None)


def test_cancel_and_retry_touch_only_the_chosen_runs_that_they_apply_to(home, monkeypatch):
    study_id, other = submit_offers(home, seeds=3), submit_offers(home)
    finish_here(home, queue.claim_next(home))
    assert cancel(home, study_id, [1, 2, 4]) == 1
    assert [run.status for run in list_runs(home, study_id)] == ["done", "cancelled", "queued"]
    assert [run.status for run in list_runs(home, other)] == ["queued"]
    monkeypatch.setenv("DFLBOARD_MAX_QUEUED_RUNS", "2")
    with refused("past_limit", "2 queued"):
        retry(home, study_id)
