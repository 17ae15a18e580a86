"""Errors and warnings carry their code, place and keys as data."""

import ast
import json
import pickle
from pathlib import Path
from typing import get_args

import pytest

import core
from app.forms.wording import Controls
from core.error_codes import MEANINGS, Code
from core.errors import InputError, Key, Location, Notice
from tests.refusals import refused

ROOT = Path(core.__file__).parents[1]
PARTS = Location("sales.csv", 7, "sold"), ": set ", Key("missing", "zero"), "."
DETAILS = {"file": "sales.csv", "row": 7, "column": "sold", "keys": ["missing"]}
TEXT = "sales.csv, row 7, column 'sold': set missing = \"zero\"."


def test_every_error_that_dflboard_raises_names_its_code():
    without = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for package in ("app", "core", "db", "dflboard", "jobs")
        for path in (ROOT / package).rglob("*.py")
        if "InputError(" in (source := path.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "InputError"
        if "code" not in [keyword.arg for keyword in node.keywords]
    ]
    assert without == []


def test_every_code_is_explained():
    assert tuple(MEANINGS) == get_args(Code)


def test_an_error_keeps_its_code_and_place_between_processes():
    error = pickle.loads(pickle.dumps(InputError(*PARTS, code="missing_rows")))
    assert str(error) == TEXT
    assert json.loads(json.dumps(error.details())) == {"code": "missing_rows"} | DETAILS


def test_a_stored_warning_is_still_worded_by_each_front_end():
    notice = Notice.from_stored(json.loads(json.dumps(Notice("gap", *PARTS).to_stored())))
    assert notice.to_dict() == {"code": "gap", "message": TEXT} | DETAILS
    assert Controls().message(notice) == "sales.csv, row 7, column 'sold': set “Count it as zero”."


@pytest.mark.parametrize(
    "other",
    [
        refused("bad_value"),
        refused("missing_rows", row=8),
        refused("missing_rows", "bread"),
        refused("missing_rows", keys=[Key("missing", "skip")]),
    ],
)
def test_another_fault_does_not_pass_for_the_expected_one(other):
    with pytest.raises(AssertionError), other:
        raise InputError(*PARTS, code="missing_rows")
