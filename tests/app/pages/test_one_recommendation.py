"""Every front end names the same run, on a copy of each example that was launched through the form."""

import re
from html import unescape

import pytest

from app.commands.styled import out
from app.commands.tables import print_report
from app.launching import launch
from core.examples.registry import EXAMPLES
from core.methods.registry import METHODS
from core.study.file import parse_study
from core.tables import Files
from db.plans.names import list_plans
from db.results import read_report
from db.runs import cancel
from tests.app.pages.driving import click, launched, shown, visit
from tests.db.cases import drain

AVAILABLE = [name for name in EXAMPLES if EXAMPLES[name].available]
HEAVY = ("outreach", "battery", "shifts", "thornton", "tour")


def with_little_training(study):
    """Today's practice if the example has it, and two methods that train in a moment."""
    practice = [one for one in study["methods"][:1] if METHODS[one["name"]].approach == "practice"]
    sweep = {key: values[:1] for key, values in study.get("sweep", {}).items()}
    return {**study, "seeds": 2, "sweep": sweep, "methods": [*practice, "pfl", {"name": "sfge", "epochs": 2}]}


def run_offered(app):
    return int(click(app, "Make decisions").query_params["run"])


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name in HEAVY else name for name in AVAILABLE]
)
def test_the_pages_the_command_and_a_new_plan_name_the_same_run(home, name):
    example = EXAMPLES[name]
    original = launch(home, parse_study(with_little_training(example.study)), Files(contents=example.files()))
    cancel(home, original)
    launched(visit("new", copy=original), home)
    drain(home)
    copy = original + 1
    report = read_report(home, copy)
    choice = report.verdicts[0].decide_with

    with out.capture() as printed:
        print_report(copy, report)
    assert f"dflboard decide {choice.run} " in printed.get().splitlines()[-1]

    page = visit("study", id=copy)
    advice = f"Decide with “{report.names()[choice.label]}”"
    assert any(shown(one.value).startswith(advice) for one in page.markdown)
    assert run_offered(page) == choice.run

    brief = visit("brief", study=copy)
    words = r"Use “(.*?)”|Keep “(.*?)”|“([^“]*?)” is a better bet"
    advised = ["".join(found) for found in re.findall(words, brief.get("html")[-1].proto.body)]
    title = report.names()[choice.label]
    assert [unescape(one) for one in advised] == [title]
    assert run_offered(brief) == choice.run

    click(visit("study", id=copy), "Put into use")
    assert [plan.run.id for plan in list_plans(home)] == [choice.run]
