"""A suite as typed, validated data, and its file."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StrictInt, field_validator, model_validator

from core.errors import Key, OptionError, suggestion
from core.examples.registry import EXAMPLES
from core.methods.method import Method
from core.methods.registry import METHODS
from core.options import Options
from core.options.one_of import OneOf
from core.options.validation import explained
from core.study.file import parse_study, read_toml
from core.study.schema import Seeds, Study, labelled
from core.tables import Files

Methods = tuple[Annotated[Method, OneOf("name", METHODS)], ...]


def _as_lists(given: Any) -> Any:
    """Check the values of `vary`. One value stands for a list of one."""
    if not isinstance(given, dict):
        return given
    lists = {key: held if isinstance(held, list | tuple) else [held] for key, held in given.items()}
    for key, values in lists.items():
        plain = all(isinstance(value, int | float | str) for value in values)
        if not (values and plain and len(set(values)) == len(values)):
            raise OptionError(Key(key), " must be a list of different values, such as [1, 6]")
    return lists


class Entry(Options):
    """One `[[problems]]` table: an example or a study, and the versions of it to run."""

    example: str | None = Field(None, description="The name of an example.")
    study: str | StrictInt | None = Field(
        None, description="The path of a study file, or a stored study's id. Its data and problem are used."
    )
    name: str = Field("", max_length=80, description="The problem's name in the table.")
    vary: Annotated[dict[str, tuple[Any, ...]], BeforeValidator(_as_lists)] = Field(
        {},
        description="A list of values for each of some settings of the generator or keys of `[problem]`. "
        "Every combination is run.",
    )
    set: dict[str, Any] = Field({}, description="One value for each of some such settings.")
    draws: int = Field(
        1, ge=1, description="How often each combination is run, each time on newly drawn data."
    )
    changes: dict[str, Any] = Field(
        {},
        description="Keys or whole tables that replace those of its study file, such as `sweep` or `split`.",
    )
    methods: Methods | None = Field(None, description="Its own methods, in place of the suite's.")

    @property
    def count(self) -> int:
        """How many studies it stands for."""
        return self.draws * math.prod(map(len, self.vary.values()))

    @field_validator("methods")
    @classmethod
    def _label(cls, methods: Methods | None) -> Methods | None:
        return None if methods is None else labelled(methods)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if (self.example is None) == (self.study is None):
            raise OptionError("give either ", Key("example"), " or ", Key("study"), code="missing_option")
        if self.example is not None and self.example not in EXAMPLES:
            advice = suggestion(self.example, EXAMPLES)
            raise OptionError(f"there is no example '{self.example}'. {advice}", code="unknown_name")
        for key in self.vary.keys() & self.set.keys():
            raise OptionError(Key(key), " is both set and varied. Keep one", code="conflicting_options")
        for key in self.changes.keys() & {"name", "seeds", "tune", "methods"}:
            raise OptionError(Key(key), " is the suite's to give. Move it out of ", Key("changes"))
        return self


class Suite(Options):
    """Some problems, and the methods to try on each."""

    name: str = Field("Untitled suite", min_length=1, max_length=100, description="The suite's name.")
    seeds: Seeds = Field((0,), description="How often each method is trained on each draw, as in a study.")
    tune: int = Field(0, ge=0, le=1_000, description="The tuning trials of each method, as in a study.")
    methods: Methods = Field(description="As in a study. The first that fits every problem is the baseline.")
    problems: tuple[Entry, ...] = Field(min_length=1)

    @field_validator("methods")
    @classmethod
    def _label(cls, methods: Methods) -> Methods:
        return labelled(methods)


def parse_suite(given: Mapping[str, Any]) -> Suite:
    with explained():
        return Suite.model_validate(dict(given))


def load_study_or_suite(path: Path) -> tuple[Study | Suite, Files]:
    """Read a study file, or a suite's if it has `[[problems]]`. Return it with access to the files in its folder."""

    def parse(tables: dict[str, Any]) -> Study | Suite:
        return parse_suite(tables) if "problems" in tables and "data" not in tables else parse_study(tables)

    files = Files(path.resolve().parent)
    return read_toml(files.read(str(path.resolve())), path.name, parse), files
