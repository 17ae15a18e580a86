"""The pages ask the interfaces, and know no template, parameter or kind of layout by name."""

import ast
from pathlib import Path

import app
from app.forms.guessing.templates import FORM_HINTS, USUAL_TEMPLATES
from core.problems.registry import TEMPLATES

APP = Path(app.__file__).parent
SOURCES = {path.relative_to(APP).as_posix(): ast.parse(path.read_text()) for path in APP.rglob("*.py")}
# Ordinary words that a parameter happens to share, such as a chart's option or a download's name.
OTHER_MEANINGS = {
    ("charts/orders.py", "start"),
    ("sections/worklist.py", "groups"),
    ("answers.py", "groups"),
    ("brief/wording.py", "costs"),
    ("brief/cautions.py", "returns"),  # a warning's code
    ("forms/guessing/names.py", "stock"),  # a word in a column's name
    ("forms/wording.py", "start"),  # a choice of `dates_mark`
    ("sections/track_record.py", "least"),  # the lower bound on a gain
    ("forms/guessing/upload.py", "start"),  # a word in a column's name
    ("pages/home.py", "outreach"),  # an example's name
    ("pages/home.py", "shifts"),  # likewise
    ("api/calls.py", "stock"),  # the request's stock count
    ("api/calls.py", "in_stock"),  # the request's newer flags
    ("forms/stock.py", "stock"),  # the request's stock count
    ("sections/stock_trace.py", "stock"),  # a figure of a replay
    ("sections/stock_trace.py", "unmet"),  # likewise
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
