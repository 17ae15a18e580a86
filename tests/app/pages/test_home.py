import subprocess
import sys
from pathlib import Path

from app.sections.study_list import PER_PAGE
from core.examples.registry import EXAMPLES
from db import queue
from db.studies import list_studies
from tests.app.pages.driving import click, enter, shown, visit
from tests.db.cases import drain, finish_here, submit_offers


def listed(app):
    return [
        shown(link.proto.label).removeprefix(":primary[**").removesuffix("**]")
        for link in app.get("page_link")
    ]


def test_the_first_example_is_outreach_and_one_click_queues_it(home):
    click(visit("home"), "Run this example")
    (study,) = list_studies(home)
    assert study.template == "outreach"
    assert study.counts.queued > 0


def test_a_call_list_orders_and_a_schedule_are_featured(home):
    names = [button.key.removeprefix("example-") for button in visit("home").button if button.key]
    templates = [EXAMPLES[name].study["problem"]["template"] for name in names]
    assert templates == ["outreach", "newsvendor", "shifts"]


def test_studies_are_listed_newest_first_a_page_at_a_time(home):
    for number in range(PER_PAGE + 1):
        submit_offers(home, name=f"Study {number}")
    assert listed(visit("home")) == [f"Study {number}" for number in range(PER_PAGE, 0, -1)]
    app = visit("home", page=2)
    assert listed(app) == ["Study 0"]
    assert listed(enter(app.text_input, "Search", "3")) == ["Study 3"]
    assert listed(visit("home", page=9))


def test_the_picture_starts_with_the_accurate_model_losing_and_follows_the_sliders(home):
    app = visit("home")
    assert "more accurate one, and it makes the worse choice" in app.info[0].value
    assert (
        "Both models call the right person"
        in enter(app.slider, "Your prediction for Person A", 6.0).info[0].value
    )


def test_no_page_imports_torch(home):
    study = submit_offers(home, ["pfl", "sfge", "lodl", "spo+"])
    finish_here(home, queue.claim_next(home))
    script = f"""
import sys
from tests.app.pages.driving import visit
visit("home"), visit("new", copy={study}), visit("compare"), visit("compare", new=1)
for view in ("Results", "Accuracy", "One decision", "Training", "Set-up", "Add methods"):
    visit("study", id={study}, view=view)
print("torch" in sys.modules)
"""
    root = Path(__file__).parents[3]
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=root)
    assert done.stdout.strip() == "False", done.stderr


def test_a_study_shows_its_result_and_can_be_found_ticked_and_archived(home):
    for name in ("North", "South", "East"):
        submit_offers(home, ["pfl", "mle"], name=name)
    drain(home)
    assert listed(visit("home", order="By name")) == ["East", "North", "South"]
    assert listed(visit("home", search="OUTH")) == ["South"]
    app = visit("home")
    assert (
        sum(shown(text.value).startswith("No gain") for text in app.markdown) == 3
    )  # the two methods fit the same line
    enter(app.checkbox, "Tick South", True)
    assert listed(click(app, "Archive")) == ["East", "North"]
    assert listed(enter(app.toggle, "Archived", True)) == ["South"]
