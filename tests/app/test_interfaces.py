"""The pages ask the interfaces, and know no template, parameter or kind of layout by name."""

import ast
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import app
from app.charts.pictures import PICTURES
from app.forms.guessing.templates import FORM_HINTS, USUAL_TEMPLATES
from core.problems.display import Display
from core.problems.registry import TEMPLATES

APP = Path(app.__file__).parent
SOURCES = {path.relative_to(APP).as_posix(): ast.parse(path.read_text()) for path in APP.rglob("*.py")}
# Ordinary words that a parameter happens to share, such as a chart's option or a download's name.
OTHER_MEANINGS = {
    ("charts/orders.py", "start"),
    ("charts/schedule.py", "step"),
    ("sections/worklist.py", "groups"),
    ("answers.py", "groups"),
    ("brief/wording.py", "costs"),
}


def test_no_page_holds_the_name_of_a_template_or_of_its_parameters():
    names = {name for template in TEMPLATES.values() for name in (template.name, *template.model_fields)}
    found = {
        (file, node.value)
        for file, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node.value in names - {"predict"}
        if file != "forms/guessing/templates.py"
    }
    assert found <= OTHER_MEANINGS


def test_the_forms_hints_name_templates_and_their_parameters():
    assert {*USUAL_TEMPLATES.values(), *FORM_HINTS} <= set(TEMPLATES)
    for name, hints in FORM_HINTS.items():
        named = {
            *hints.from_trial,
            *hints.typed_in,
            *hints.uses_limit,
            *hints.step_of,
            *hints.step_of.values(),
        }
        assert named <= set(TEMPLATES[name].parameters())


def test_only_the_forms_know_of_histories_and_trials():
    found = {
        file.partition("/")[0]
        for file, tree in SOURCES.items()
        for node in ast.walk(tree)
        if getattr(node, "attr", None) == "history" or getattr(node, "id", None) in ("Trial", "History")
    }
    assert found <= {"forms"}


def test_every_kind_of_picture_is_drawn():
    assert set(PICTURES) == set(get_args(get_type_hints(Display)["picture"]))


@pytest.mark.parametrize("template", TEMPLATES.values())
def test_a_display_names_its_templates_own_parameters(template):
    display = template.display
    assert {*display.ends, *display.totalled} <= set(template.parameters())
    assert len(display.ends) == (2 if display.picture in ("route", "round_trip", "matching") else 0)
