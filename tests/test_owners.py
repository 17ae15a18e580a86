"""Each feature has one owner, and no other file asks whether that feature is in use.

A file that needs to know should call the owner's interface, or add a method to it. To guard a feature, add a row.
"""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from core.data.layouts.registry import LAYOUTS
from core.methods.registry import METHODS

ROOT = Path(__file__).parents[1]


class Question(NamedTuple):
    pattern: (
        str  # a regular expression, searched for in code without comments or docstrings, with 'single' quotes
    )
    example: str  # code that asks it
    owners: tuple[str, ...]  # how the paths start that may ask it


def compared_with(names):
    """A pattern for code that compares something with one of these names."""
    name = f"'({'|'.join(map(re.escape, names))})'"
    return rf"([=!]= |\bcase |\bin [(\[{{]('[^']*', )*){name}|{name} [=!]= "


QUESTIONS = {
    # The targets estimate a trial's benefits and the checks vet its data. The form has to ask for its columns.
    "whether the study is a trial": Question(
        r"\.(trial|randomised|by_chance|observed)\b(?! import|\[)|import .*\bTrial(Scores)?\b|\btreatment: bool",
        "if stored.summary.trial: ...",
        (
            "core/evaluation/scoring/",
            "core/plans/tracking/",
            "core/data/targets/",
            "core/data/checks/",
            "app/forms/",
        ),
    ),
    "how the study is scored": Question(
        r"scoring\.(name|tracking) ([=!]=|in|not in) |isinstance\(.*\b(ObservedTruth|AgainstBaseline|AgainstHoldout)\b",
        "report.scoring.name == 'trial'",
        ("core/evaluation/scoring/", "core/plans/tracking/"),
    ),
    "for a figure of a summary by its key": Question(
        r"\bsummary(\[|\.get\()", "stored.summary['period']", ()
    ),
    "for results averaged in its own way": Question(
        r"\bover_seeds\(", "over_seeds(done, 'mse')", ("core/evaluation/",)
    ),
    # The options check their own values, and the form offers the layouts as choices.
    "which layout it is": Question(
        rf"layout\S* ({compared_with(LAYOUTS)})|isinstance\(\S*layout, ",
        "study.data.layout == 'wide'",
        ("core/data/layouts/", "core/rows/options.py", "app/forms/"),
    ),
    # `core/data` sends the rows through the stage, and a plan reads its outcomes from a history's own file.
    "whether the rows are a history": Question(
        r"\b(data|dataset)('\])?\.history\b",
        "if prepared.dataset.history: ...",
        (
            "core/history/",
            "core/data/",
            "core/study/schema.py",
            "core/runs/prepare.py",
            *(
                f"core/plans/{name}.py"
                for name in ("answering", "drift", "newer_data", "outcomes", "recording")
            ),
            "app/forms/",
        ),
    ),
    "whether each item has its own scale": Question(
        r"own_scale|\b(OwnScale|Identity)\b|\bis (not )?NO_TRANSFORM|history\.scale\b",
        "if features.has_own_scale: ...",
        ("core/history/",),
    ),
    "whether there are offers": Question(
        r"\.offer_names\b|\.offers\b(?![(:]| import)|problems\.offer(ed|s\.)"
        r"|\[['\"](best_)?offer['\"]\]|'best_offer'|'offer_'",
        "if template.offer_names: ...",
        ("core/decisions/kinds/", "core/decisions/pictures/", "core/problems/offers/", "app/forms/offers.py"),
    ),
    # The form shows such a parameter before there is a template to ask for its `alternatives`.
    "whether a parameter is per offer": Question(
        r"\.per_offer\b", "mark.per_offer", ("core/problems/offers/", "app/forms/")
    ),
    "which kind of decision it is": Question(
        r"\.is_choice\(|display\.(kind|picture)\b|\bKINDS\[|decisions\.kinds\.(amount|choice|offer|schedule)\b",
        "PICTURES[display.picture]",
        ("core/decisions/kinds/", "core/decisions/pictures/"),
    ),
    "which columns hold predictions": Question(
        r"['\"]\^?predicted_", "table.filter(like='predicted_')", ("core/decisions/headers.py",)
    ),
    # The others see episodes as ordinary instances, and the outlook as ordinary predictions.
    "whether stock carries over": Question(
        r"\.carries_over\b|\bInventory\b",
        "if study.problem.carries_over: ...",
        (
            "core/problems/",
            "core/data/stock_inputs.py",
            "core/evaluation/scoring/",
            "core/history/",  # which looks further back for it, and takes out the yearly pattern
            "core/methods/cover.py",
            "core/methods/method.py",
            "core/study/schema.py",
        ),
    ),
    # A paper's tables are about particular methods.
    "which method it is": Question(
        compared_with(METHODS), "method.name in ('saa', 'auto')", ("core/methods/", "core/papers/")
    ),
}


def code_of(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ...
    return ast.unparse(tree)


@cache
def product():
    """The code of every file, by its path. Migrations are left out, since they read the formats of the past."""
    paths = (path for top in ("app", "core", "db", "dflboard", "jobs") for path in (ROOT / top).rglob("*.py"))
    return {
        path.relative_to(ROOT).as_posix(): code_of(path.read_text())
        for path in paths
        if "migrations" not in path.parts
    }


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=list(QUESTIONS))
def test_only_the_owner_asks(question):
    asks = re.compile(question.pattern).search
    assert asks(code_of(question.example))
    leaks = [
        f"{path}: {line.strip()}"
        for path, code in product().items()
        if not path.startswith(question.owners)
        for line in filter(asks, code.splitlines())
    ]
    assert leaks == []
