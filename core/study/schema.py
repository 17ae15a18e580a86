"""The study as typed, validated data. One schema serves the file, the form and the database."""

import reprlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from core.data.roles import for_history
from core.data.targets.registry import read_targets
from core.errors import InputError, Key, OptionError
from core.methods.method import Method, Situation
from core.methods.registry import METHODS
from core.methods.usual import quickest_methods
from core.options import File, Options, limits
from core.options.one_of import OneOf
from core.options.validation import explained
from core.problems.binding import is_number
from core.problems.registry import TEMPLATES
from core.problems.template import Template
from core.rows.options import Data, Split
from core.study.misplaced_keys import refuse_misplaced
from core.study.own_code import ONLY_HERE, holds_code, refuse_named_code

FORMAT = 1
Table = TypeVar("Table", bound=Options)


def _count_or_list(given: Any) -> Any:
    if isinstance(given, bool | float | str) or (isinstance(given, int) and given < 1) or given == []:
        raise ValueError("give a count of at least 1, such as 5, or a list, such as [0, 1]")
    if isinstance(given, int):
        limits.QUEUED_RUNS.check(given, f"A study with {given:,} seeds")
        return tuple(range(given))
    if isinstance(given, list | tuple) and len(set(map(str, given))) < len(given):
        raise ValueError("a seed is given twice")
    return given


Seeds = Annotated[tuple[Annotated[int, Field(ge=0, lt=2**32)], ...], BeforeValidator(_count_or_list)]


class Wording(Options):
    """The `[brief]` table: the default units and period in which the Brief states the gain."""

    units: str = Field("", title="What the gain counts", description="Such as: people kept in the programme.")
    period: str = Field("", title="Period", description="Such as: month.")
    per_period: float = Field(1, gt=0, title="Decisions per period", description="Such as: 4 lists a month.")


@dataclass(frozen=True)
class RunKey:
    """What tells a study's runs apart: the method's label, the seed, and the swept parameter's value."""

    label: str
    seed: int
    setting: Mapping[str, int | float]


class Study(Options):
    format: int = FORMAT
    name: str = Field("Untitled study", min_length=1, max_length=200, title="Name")
    seeds: Seeds = Field(
        (0, 1, 2),
        min_length=1,
        title="Seeds",
        description="How often each method is trained, each time with other random draws.",
    )
    tune: int = Field(
        0,
        ge=0,
        le=1_000,
        title="Tuning trials",
        description="How many other values of its options each method tries. The test part has no say in the choice.",
    )
    random_range: tuple[float, float] | None = Field(
        None, description="The range of the random predictions that decision quality is measured from."
    )
    data: Data
    split: Split = Split()
    problem: Annotated[Template, OneOf("template", TEMPLATES, key="template")]
    sweep: dict[str, tuple[int | float, ...]] = Field(default_factory=dict)
    methods: tuple[Annotated[Method, OneOf("name", METHODS)], ...] = Field(None, validate_default=True)
    brief: Wording = Wording()

    @property
    def situation(self) -> Situation:
        return Situation(self.problem, history=self.data.history is not None)

    @property
    def has_own_code(self) -> bool:
        return holds_code(self)

    def settings(self) -> list[dict[str, int | float]]:
        """The swept parameter's values, each as {name: value}. Without a sweep there is one empty setting."""
        return [{key: value} for key, values in self.sweep.items() for value in values] or [{}]

    def runs(self) -> Iterator[RunKey]:
        """Yield every run, seed by seed, so that a first comparison of all the methods comes early."""
        for seed in self.seeds:
            for setting in self.settings():
                yield from (RunKey(method.label, seed, setting) for method in self.methods)

    def method(self, label: str) -> Method:
        return next(method for method in self.methods if method.label == label)

    def files(self) -> list[str]:
        """The names of all the files that the study refers to."""
        tables = (self.data, self.problem, *self.methods)
        return list(dict.fromkeys(name for table in tables for name in _files_of(table).values()))

    def with_files(self, rename: Callable[[str], str]) -> Self:
        """Return a copy of the study in which each file's name is replaced by `rename(name)`."""

        def renamed(table: Table) -> Table:
            return table.model_copy(update={key: rename(name) for key, name in _files_of(table).items()})

        methods = tuple(map(renamed, self.methods))
        return self.model_copy(
            update={"data": renamed(self.data), "problem": renamed(self.problem), "methods": methods}
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the study as plain values that both JSON and TOML can hold. One with Python code is refused."""
        if self.has_own_code:
            raise InputError(ONLY_HERE, code="own_code")
        return self.model_dump(mode="json", exclude_none=True)

    @model_validator(mode="before")
    @classmethod
    def _bind_swept(cls, given: Any) -> Any:
        """Give a swept parameter its first value in `[problem]`, unless it has one there."""
        if isinstance(given, dict) and all(isinstance(given.get(key), dict) for key in ("problem", "sweep")):
            swept = {
                key: got[0] for key, got in given["sweep"].items() if isinstance(got, list | tuple) and got
            }
            name = given["problem"].get("template")
            fields = TEMPLATES[name].model_fields if isinstance(name, str) and name in TEMPLATES else {}
            return given | {"problem": {key: swept[key] for key in swept if key in fields} | given["problem"]}
        return given

    @model_validator(mode="before")
    @classmethod
    def _check_tables(cls, given: Any) -> Any:
        if isinstance(given, dict):
            refuse_misplaced(given, cls.model_fields)
            refuse_named_code(given, METHODS)
        return given

    @field_validator("problem")
    @classmethod
    def _fit_history(cls, problem: Template, so_far: ValidationInfo) -> Template:
        data = so_far.data.get("data")
        if data is not None and problem.carries_over and (data.history is None or data.history.horizon):
            raise OptionError(
                "stock is carried from one period to the next, so this template needs ",
                Key("history", table="data"),
                ", with no ",
                Key("horizon"),
                code="conflicting_options" if data.history else "missing_option",
            )
        return problem if data is None or data.history is None else for_history(problem)

    @field_validator("format")
    @classmethod
    def _check_format(cls, number: int) -> int:
        if number != FORMAT:
            raise ValueError(f"this release reads format {FORMAT}. A newer dflboard may read format {number}")
        return number

    @field_validator("sweep", mode="before")
    @classmethod
    def _one_parameter(cls, given: Any) -> Any:
        if not isinstance(given, dict) or len(given) > 1:
            raise ValueError("give one parameter and its values, such as capacity = [60, 120]")
        for key, values in given.items():
            numbers = isinstance(values, list | tuple) and values and all(map(is_number, values))
            if not numbers or len(set(values)) < len(values):
                raise OptionError(
                    Key(key), f" must be a list of different numbers, not {reprlib.repr(values)}"
                )
        return given

    @field_validator("problem")
    @classmethod
    def _check_target_tables(cls, template: Template) -> Template:
        """Check each table that is bound to a predicted parameter, such as a trial's, and fill in its defaults."""
        tables = [name for name in template.predict if isinstance(template.bound_to(name), dict)]
        return template.model_copy(
            update={name: read_targets(template, name).model_dump(exclude_none=True) for name in tables}
        )

    @field_validator("methods", mode="before")
    @classmethod
    def _default_methods(cls, given: Any, so_far: ValidationInfo) -> Any:
        """Return the given methods, or if there are none, the quick ones that the form starts with."""
        if given is not None:
            return given
        if not {"data", "problem"} <= so_far.data.keys():
            return ["pfl"]  # the study is refused for the fault in that table
        history = so_far.data["data"].history is not None
        return quickest_methods(Situation(so_far.data["problem"], history=history))

    @field_validator("methods")
    @classmethod
    def _label(cls, methods: tuple[Method, ...]) -> tuple[Method, ...]:
        return labelled(methods)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        for key, values in self.sweep.items():
            if key in self.problem.predict:
                raise OptionError(
                    Key(key),
                    " is predicted, so it cannot be swept",
                    code="conflicting_options",
                    at=("sweep",),
                )
            for value in values:
                try:
                    with explained("problem"):
                        self.problem.changed({key: value})
                except InputError as error:
                    raise OptionError(
                        Key(key, value), ": ", *error.parts, code=error.code, at=("sweep",)
                    ) from None
        for method in self.methods:
            if objection := method.objection(self.situation):
                raise OptionError(
                    f"the method '{method.name}' does not fit this problem: {objection}",
                    code="not_applicable",
                )
        if self.random_range and self.random_range[0] >= self.random_range[1]:
            raise ValueError("'random_range' must go from a lower number to a higher one")
        runs = len(self.seeds) * len(self.settings()) * len(self.methods)
        limits.QUEUED_RUNS.check(runs, f"This study, with {runs:,} runs,")
        return self


def labelled(methods: tuple[Method, ...]) -> tuple[Method, ...]:
    """Return the methods with a label each, by default the name. Refuse two with the same label."""
    if not methods:
        raise ValueError("give at least one method")
    labels = [method.label.strip() or method.name for method in methods]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise OptionError(
            f"two methods are labelled '{repeated[0]}'. Give one of them another ", Key("label")
        )
    return tuple(
        method.model_copy(update={"label": label}) for method, label in zip(methods, labels, strict=True)
    )


def _files_of(table: Options) -> dict[str, str]:
    return {key: name for key in table.marked(File) if (name := getattr(table, key)) is not None}
