"""One request serves the command and the HTTP API, under the same names for its options."""

import inspect
from datetime import datetime

import pytest

from app.commands.decide import decide
from core.decisions.request import DecisionRequest
from core.errors import InputError
from core.tables import Dialect, Files


def request(**options):
    return DecisionRequest.from_options(Files(), "new.csv", options)


def test_the_command_has_every_option_and_no_other_that_would_be_ignored():
    own = {"context", "run_or_plan", "features", "as_json", "raw", "home_path"}
    assert set(inspect.signature(decide).parameters) - own == set(DecisionRequest.options())


def test_options_may_come_as_text():
    read = request(next="2", date="20250314", explain="1", decimal=",", skip=["a"], label=None)
    assert (read.next_periods, read.date, read.explain) == (2, datetime(2025, 3, 14), True)
    assert (read.dialect, read.skip) == (Dialect(decimal=","), ("a",))


def test_set_takes_the_answers_about_a_historys_file():
    read = request(set=("partial=skip", "missing=zero", "underage=2"))
    assert read.changes == {"partial": "skip", "missing": "zero", "underage": 2}


@pytest.mark.parametrize("name", ["file", "files", "dialect", "changes", "next_periods", "nxt"])
def test_only_the_documented_names_are_options(name):
    with pytest.raises(InputError, match=f"Unknown key '{name}'"):
        request(**{name: "1"})


def test_a_refusal_names_the_option_as_it_was_typed():
    with pytest.raises(InputError, match=r"^next: "):
        request(next="0")
