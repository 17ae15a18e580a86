"""What the form can say about a study before it is launched."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from app.forms.draft import Draft
from app.forms.guessing.templates import form_hints
from app.forms.guessing.upload import Upload
from core.data.targets.balance import UnevenArmsError
from core.errors import InputError, Notice, Place
from core.methods.registry import METHODS
from core.options import Options
from core.options.validation import faults_of
from core.problems.registry import TEMPLATES
from core.rows.options import Data, Split
from core.runs.prepare import prepare
from core.study.file import parse_study
from core.tables import Files

_QUICK_CELLS = 200_000  # larger files take too long to check after every change
# These are worth mending before anything is trained. The Study page shows all the others.
_BEFORE_LAUNCH = ("limit_never_binds", "nothing_fits", "offer_never_fits", "guessed_encoding")


@dataclass(frozen=True)
class Review:
    fault: InputError | None = None  # why the data would be refused
    # About limits that leave nothing to decide, letters that may be misread, and inputs that would mislead.
    warnings: tuple[Notice, ...] = ()
    uneven: tuple[str, ...] = ()  # the columns that differ between a trial's arms
    inputs: tuple[str, ...] | None = None  # the columns to predict from, once the study can be run


def faulty_options(definition: Mapping[str, Any]) -> list[InputError]:
    """Return an error for each option of a study that is missing or has a wrong value, without reading the data."""
    problem = dict(definition["problem"])
    template = TEMPLATES[problem.pop("template")]
    tables: dict[Place, tuple[type[Options], Mapping[str, Any]]] = {
        ("problem",): (template, problem),
        ("data",): (Data, definition["data"]),
        ("split",): (Split, definition["split"]),
    }
    for number, method in enumerate(definition["methods"]):
        options = {key: method[key] for key in method if key != "name"}
        tables["methods", number] = METHODS[method["name"]], options
    faults = []
    for place, (table, entered) in tables.items():
        try:
            table.model_validate(entered)
        except ValidationError as error:
            faults += faults_of(error, *place)
    faults += [
        InputError("this is required.", code="missing_option", at=("problem", name))
        for name in form_hints(template).required
        if name not in problem
    ]
    # A list with a wrong entry is also said to be too short. The first fault of each option is the real one.
    first: dict[Place, InputError] = {}
    for fault in faults:
        is_entry = len(fault.at) > 2 and isinstance(fault.at[-1], int)
        first.setdefault(fault.at[:-1] if is_entry else fault.at, fault)
    return list(first.values())


def review(draft: Draft, upload: Upload, definition: Mapping[str, Any], launching: bool) -> Review:
    """Check the study against its data, and return any fault and warnings.

    Large files are checked only when `launching`. Until then, a changed study gets no fault or warning, only the last
    check's `uneven` columns.
    """
    essentials = {key: definition[key] for key in ("data", "split", "problem", "sweep")}
    essentials["methods"] = definition["methods"][:1]
    key = "review", repr(essentials)
    is_quick = sum(len(table) * len(table.columns) for table in upload.tables) <= _QUICK_CELLS
    if is_quick or launching or key in draft.cache:
        cache = draft.cache
        cache[Review] = draft.once(key, lambda: _review(essentials, draft.files))
        return cache[Review]
    # The last check's questions stay, so that all can be answered before the next.
    return Review(uneven=draft.cache.get(Review, Review()).uneven)


def _review(definition: Mapping[str, Any], files: Files) -> Review:
    try:
        study = parse_study(definition)
    except InputError:
        return Review()  # the form is not filled in yet, and `faulty_options` says what is missing
    largest = {name: max(values) for name, values in study.sweep.items()}
    study = study.model_copy(update={"problem": study.problem.changed(largest), "sweep": {}})
    try:
        prepared = prepare(study, files)
    except UnevenArmsError as error:
        return Review(fault=error, uneven=error.columns)
    except InputError as error:
        return Review(fault=error)
    # An input that would mislead is left out, unless the study names it.
    codes = _BEFORE_LAUNCH if study.data.inputs is None else (*_BEFORE_LAUNCH, "leak")
    warnings = tuple(notice for notice in prepared.warnings if notice.code in codes)
    return Review(warnings=warnings, inputs=prepared.study.data.inputs)
