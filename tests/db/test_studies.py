import pytest
from sqlalchemy import event

from core.problems.registry import TEMPLATES
from core.study.schema import Wording
from db import queue
from db.results import result_records
from db.runs import cancel, list_runs, retry
from db.studies import (
    Counts,
    archive_studies,
    count_studies,
    describe_study,
    get_study,
    list_studies,
    save_wording,
)
from db.submitting import submit
from tests.db.cases import prepared_offers, submit_offers
from tests.refusals import refused


def test_studies_are_listed_newest_first_by_page_collection_and_owner(home):
    for owner, collection in (("ana", None), ("ben", None), ("ana", "paper"), ("ana", None)):
        submit_offers(home, seeds=2, owner=owner, collection=collection)
    cancel(home, 4, [7])

    def ids(**chosen):
        return [study.id for study in list_studies(home, **chosen)]

    assert (ids(limit=2), ids(offset=2), ids(owner="ana"), ids(collection="paper")) == (
        [4, 2],
        [1],
        [4, 1],
        [3],
    )
    assert (count_studies(home), count_studies(home, owner="ben")) == (3, 1)
    assert list_studies(home)[0].counts == Counts(queued=1, cancelled=1)


@pytest.mark.parametrize("number", [0, 2, 2**70])
def test_an_unknown_id_is_bad_input(home, number):
    submit_offers(home)
    with refused("not_found", f"study {number}"):
        get_study(home, number)


def test_a_page_costs_the_database_as_much_with_10_000_runs_as_with_100(home):
    """Counted in the instructions of SQLite's virtual machine, which do not depend on the hardware."""
    steps = []
    home.engine.dispose()
    event.listen(
        home.engine, "checkout", lambda raw, *_: raw.set_progress_handler(lambda: steps.append(1), 10)
    )

    def add(count, seeds):
        prepared = prepared_offers(seeds=seeds)
        for _ in range(count):
            cancel(home, submit(home, *prepared))

    def cost():
        steps.clear()
        newest = list_studies(home)[0].id
        assert len(list_runs(home, newest)) == len(result_records(home, newest)) == retry(home, newest) == 5
        assert list_runs(home, newest, status="queued")
        assert queue.claim_next(home).study_id == newest
        cancel(home, newest)
        return len(steps)

    add(20, seeds=5)
    few = cost()
    add(4, seeds=2_450)
    add(20, seeds=5)
    assert cost() < 1.2 * few


def test_the_briefs_wording_is_saved_and_nothing_else_changes(home):
    study = submit_offers(home)
    before, wording = get_study(home, study).study, Wording(units="euros", period="year", per_period=52)
    save_wording(home, study, wording)
    assert get_study(home, study).study == before.model_copy(update={"brief": wording})


def test_a_search_finds_every_word_in_any_case_and_takes_no_wildcards(home):
    for name, collection in (("Zürich ÖL", None), ("100% oil", None), ("In a suite", "suite")):
        submit_offers(home, name=name, collection=collection)
    describe_study(home, 3, "In a suite", "More öl here")

    def found(search, **more):
        return [study.id for study in list_studies(home, search=search, **more)]

    assert (found("öl"), found("ÖL zürich"), found("%"), found("' OR 1 --")) == ([3, 1], [1], [2], [])
    assert found("top_k", order="name") == [2, 3, 1]
    assert found(f"{TEMPLATES['top_k'].title} oil") == [2]
    archive_studies(home, [1])
    assert (found("öl", archived=False), found("", archived=True)) == ([3], [1])


def test_a_renamed_study_has_its_new_name_everywhere(home):
    describe_study(home, submit_offers(home), " Spring ", "Why")
    assert (list_studies(home)[0].name, get_study(home, 1).study.name) == ("Spring", "Spring")
    with refused("missing_option"):
        describe_study(home, 1, " ", "")
    with refused("not_applicable", "named by its suite"):
        describe_study(home, submit_offers(home, collection="suite"), "Spring", "")
