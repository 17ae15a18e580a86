"""Turning the arguments of `run_study`, which may hold Python objects, into a study and its files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from core.errors import InputError, Key, suggestion
from core.library.array_problem import ArrayProblem
from core.library.array_shape import ArrayShape
from core.library.own_loss import OwnLoss
from core.library.user_input import Rows, as_builtin, as_frame
from core.methods.loop import GradientMethod
from core.methods.registry import METHODS
from core.options.validation import explained
from core.predictors.predictor import Predictor
from core.problems.template import Template
from core.study.file import load_study, parse_study
from core.study.own_code import ONLY_HERE
from core.study.schema import Study
from core.tables import Files

ROLES = ("features", "targets", "items")


def study_and_files(given: Mapping[str, Any] | str | Path, frames: dict[str, Rows]) -> tuple[Study, Files]:
    """Return the study that a dict or a file's path describes, and its files.

    Each entry of `frames`, a data frame, array or path, stands in for the study's file of that name.
    """
    for name in frames.keys() & Study.model_fields.keys():
        if not isinstance(frames[name], pd.DataFrame | str | Path):
            raise InputError(
                f"'{name}' is a key of the study, as in run_study({{\"{name}\": ...}}, features=frame).",
                code="bad_option",
            )
    roles = {role: role for role in ROLES if role in frames}
    if isinstance(given, Mapping):
        tables, folder = as_builtin(given), Path.cwd()
        data = tables.get("data", {})
        if callable(problem := tables.get("problem")):
            raise InputError(
                'give your solver as dflboard.problem(solve=function, sense="minimise").',
                code="bad_option",
                at=("problem",),
            )
        if isinstance(problem, ArrayProblem):
            tables["problem"] = _template(problem, frames)
        if isinstance(methods := tables.get("methods"), list):
            tables["methods"] = [with_own_code(method, number) for number, method in enumerate(methods)]
        study = parse_study(tables | {"data": roles | data if isinstance(data, dict) else data})
    elif isinstance(given, str | Path):
        study, folder = load_study(Path(given))[0], Path(given).resolve().parent
    else:
        raise InputError(
            "Give the study first, as a dict or a file's path: run_study(study, features=frame).",
            code="missing_option",
        )
    # A role's keyword also stands in for the file that the study names for that role.
    study = study.model_copy(update={"data": study.data.model_copy(update=roles)})
    for name in frames.keys() - set(study.files()):
        if name in ("home", "workers", "scheduler"):
            advice = ONLY_HERE if study.has_own_code else "To store it or to use workers, use `dflboard run`."
            raise InputError(
                f"run_study takes no '{name}', since it runs the study in this process. {advice}",
                code="unknown_name",
            )
        raise InputError(
            f"The study has no file '{name}'. {suggestion(name, [*ROLES, *study.files()])}",
            code="unknown_name",
        )
    contents = {
        name: Files(Path.cwd()).read(str(rows)) if isinstance(rows, str | Path) else as_frame(name, rows)
        for name, rows in frames.items()
    }
    return study, Files(folder, contents)


def _template(problem: ArrayProblem, frames: dict[str, Any]) -> Template:
    """Turn a `dflboard.problem` into a study's template.

    This also adds the problem's own tables to `frames`, and names the columns of an array of targets.
    """
    for name in problem.varying:
        raise InputError(
            Key(name),
            " differs between instances. In a study, give the names of its columns in the features.",
            code="bad_option",
        )
    if problem.past is not None:
        raise InputError(
            "A study estimates the problem's constants from its own training part. Leave out 'past'.",
            code="conflicting_options",
        )
    frames |= {name: table for name, table in problem.files.contents.items() if name not in frames}
    template, targets = problem.template, frames.get("targets")
    shape = () if hasattr(targets, "columns") else tuple(getattr(targets, "shape", ()))
    by_row = any(template.parameters()[name].by_row for name in template.predict)
    if by_row or len(shape) != 2 or shape[1] == 1:
        return template
    columns = ArrayShape.of(template, problem.files, shape, {}).setup.columns
    names = [column for name in template.predict for column in columns[name]]
    frames["targets"] = as_frame("targets", frames["targets"]).set_axis(names, axis="columns")
    return template.changed({name: columns[name] for name in template.predict})


def with_own_code(given: Any, number: int) -> Any:
    """Wrap the user's own network, regressor or loss in one entry of `methods`. Any other is returned as it is."""
    if callable(given):
        raise InputError(
            'give your own loss as {"name": "loss", "loss": function}.',
            code="bad_option",
            at=("methods", number),
        )
    if not isinstance(given, dict):
        return given
    if hasattr(build := given.get("predictor"), "get_params"):
        given = given | {"predictor": _regressor(build, given.get("name"), number)}
    elif callable(build):
        from core.library.own_network import OwnNetwork  # torch is slow to import

        given = given | {"predictor": OwnNetwork(build=build)}
    if given.get("name") != OwnLoss.name or not callable(given.get("loss")):
        return given
    with explained("methods", number):
        return OwnLoss.with_options_of(given["loss"]).model_validate(
            {key: given[key] for key in given if key != "name"}
        )


def _regressor(regressor: Any, method: object, number: int) -> Predictor:
    from core.library.own_regressor import OwnRegressor  # scikit-learn is slow to import

    if method == OwnLoss.name or issubclass(METHODS.get(str(method), object), GradientMethod):
        raise InputError(
            f"'{method}' needs a gradient, which a scikit-learn regressor cannot follow. Use it with 'pfl', 'mle', "
            "'margin' or 'saa'.",
            code="not_applicable",
            at=("methods", number),
        )
    return OwnRegressor.of(regressor)
