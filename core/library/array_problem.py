"""An optimisation problem stated with arrays instead of a file's columns."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats
from core.data.instances import Instances
from core.errors import InputError, Key, suggestion
from core.library.array_shape import ArrayShape, as_rows
from core.library.known import known_parameters, read_known
from core.library.own_solver import OwnSolver
from core.library.user_input import as_builtin, finite_numbers
from core.options import File
from core.options.validation import explained
from core.problems.batch import Parameters
from core.problems.problem import Problem
from core.problems.registry import TEMPLATES
from core.problems.template import Template
from core.tables import Files


@dataclass(frozen=True, eq=False, repr=False)
class ArrayProblem:
    """An optimisation problem for `solve`, `regret`, `torch.Loss` and `run_study`. Make one with `dflboard.problem`.

    Attributes:
        template: The kind of problem with its options. It holds the first instance's values of what is `varying`.
        files: Any files or tables that the template reads.
        varying: The known parameters that have a row per instance.
        past: True values from which the template estimates its constants.

    Example:
        >>> import dflboard
        >>> dflboard.problem("top_k", k=2)
        <dflboard problem 'top_k', which predicts benefits>
    """

    template: Template
    files: Files
    varying: Arrays
    past: Floats | None
    _built: dict[tuple[int, ...], tuple[ArrayShape, Problem]] = field(default_factory=dict)
    _batches: dict[tuple[int, ...], tuple[Problem, Instances]] = field(default_factory=dict)
    _warned: set[str] = field(default_factory=set)

    def __repr__(self) -> str:
        return f"<dflboard problem '{self.template.name}', which predicts {', '.join(self.template.predict)}>"

    def __reduce__(self) -> tuple[type, tuple]:
        """Pickle the problem without its caches, which may hold a running solver."""
        return type(self), (self.template, self.files, self.varying, self.past)

    @classmethod
    def of(cls, name: str | None, keys: Mapping[str, Any], past: Any) -> Self:
        """Make the problem from the arguments of `dflboard.problem`: the template's `name` and its options, `keys`.

        Arrays with a row per instance are kept in `varying`, and data frames that stand for files in `files`.
        """
        kind, options, frames, varying = _kind(name, keys), {}, {}, {}
        predicted = np.ravel(keys.get("predict", kind.model_fields["predict"].default)).tolist()
        for key, value in keys.items():
            mark = kind.parameters().get(key)
            if key in kind.marked(File) and isinstance(value, pd.DataFrame):
                frames[key], value = value, key
            elif mark and not (value is None or isinstance(value, Mapping) or _names_columns(value)):
                if key in predicted:
                    raise InputError(
                        Key(key),
                        " is predicted, so leave it out, or set ",
                        Key("predict"),
                        ".",
                        code="conflicting_options",
                    )
                value, by_instance = read_known(key, mark, value)
                if by_instance:
                    varying[key] = value
                    value = value[0, ...]
                value = value.ravel() if value.ndim else value
            elif isinstance(value, pd.DataFrame):
                value = value.to_numpy()
            options[key] = as_builtin(value)
        with explained():
            template = kind.model_validate(options)
        return cls(
            template,
            Files(Path.cwd(), frames),
            varying,
            None if past is None else finite_numbers(past, "'past'"),
        )

    def batch(self, values: Floats, known: Mapping[str, Any]) -> tuple[Problem, Instances]:
        """Return the `Problem` and the `Instances` that fit the shape of an array of predicted or true values.

        The values themselves are not used. `known` replaces known parameters for this batch alone.
        """
        if not known and values.shape in self._batches:
            return self._batches[values.shape]
        if (shape := values.shape[1:]) not in self._built or not values.size:
            arranged = ArrayShape.of(self.template, self.files, values.shape, self.varying | dict(known))
            self._built[shape] = arranged, self._build(arranged, self._known(arranged, len(values), known))
        arranged, problem = self._built[shape]
        batch = problem, arranged.instances(self._known(arranged, len(values), known))
        return batch if known else self._batches.setdefault(values.shape, batch)

    def check(self, problem: Problem, parameters: Parameters, names: list[str]) -> None:
        """Refuse instances that have no feasible decision, and issue the problem's warnings as Python warnings.

        Each kind is issued only once, and never the one that a limit does not bind.
        """
        for notice in problem.check(parameters, names):
            # Do not warn that a limit never binds: in a single batch that is normal.
            if notice.code not in (*self._warned, "limit_never_binds"):
                self._warned.add(notice.code)
                warnings.warn(notice.message, stacklevel=2)

    def _known(self, arranged: ArrayShape, count: int, given: Mapping[str, Any]) -> Parameters:
        return known_parameters(self.template, self.varying, given, count, len(arranged.setup.items))

    def _build(self, arranged: ArrayShape, known: Parameters) -> Problem:
        seen = known
        if self.past is not None:
            if self.past.shape[1:] != arranged.shape or not len(self.past):
                raise InputError(
                    f"'past' has the shape {self.past.shape}, but an instance has {arranged.shape}.",
                    code="mismatch",
                )
            seen = arranged.instances(known.take([0] * len(self.past))).assume(as_rows(self.past))
        try:
            learned = self.template.learn(seen)
        except KeyError as error:
            if error.args[0] not in self.template.predict:
                raise
            raise InputError(
                f"The template '{self.template.name}' estimates constants from past {error.args[0]}. Give those of "
                "your training part to dflboard.problem as 'past'.",
                code="missing_option",
            ) from None
        return self.template.build(replace(arranged.setup, learned=learned))


def require_problem(given: object) -> ArrayProblem:
    """Refuse an argument that did not come from `dflboard.problem`."""
    if not isinstance(given, ArrayProblem):
        raise InputError(
            f"'problem' must come from dflboard.problem(...), and not be this {type(given).__name__}.",
            code="bad_option",
        )
    return given


def _kind(name: str | None, keys: Mapping[str, Any]) -> type[Template]:
    """Find the template of this name, or the one that wraps the user's `solve`."""
    if name is None and "solve" in keys:
        return OwnSolver
    if not isinstance(name, str) or ("solve" in keys and name in TEMPLATES):
        raise InputError(
            'Give either a template, as in problem("top_k", k=3), or your own solver, as in '
            'problem(solve=function, sense="minimise").',
            code="missing_option",
        )
    if name not in TEMPLATES:
        raise InputError(f"There is no template '{name}'. {suggestion(name, TEMPLATES)}", code="unknown_name")
    return TEMPLATES[name]


def _names_columns(value: Any) -> bool:
    """Tell whether a value is a string, or a list or tuple of strings. Such names are not read as an array."""
    return isinstance(value, str) or (
        isinstance(value, list | tuple) and all(isinstance(entry, str) for entry in value)
    )
