"""What the form can say about a study before it is launched."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from app.forms.draft import Draft
from app.forms.guessing.upload import Upload
from core.data.targets.balance import UnevenArmsError
from core.errors import InputError, Notice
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


def review(draft: Draft, upload: Upload, definition: Mapping[str, Any], launching: bool) -> Review:
    """Check the study against its data, and return any fault and warnings.

    Small files are checked after every change, and large ones when Launch is clicked.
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
        return Review()  # the form is not filled in yet, and Launch will say what is missing
    largest = {name: max(values) for name, values in study.sweep.items()}
    study = study.model_copy(update={"problem": study.problem.changed(largest), "sweep": {}})
    try:
        notices = prepare(study, files).warnings
    except UnevenArmsError as error:
        return Review(fault=error, uneven=error.columns)
    except InputError as error:
        return Review(fault=error)
    # An input that would mislead is left out, unless the study names it.
    codes = _BEFORE_LAUNCH if study.data.inputs is None else (*_BEFORE_LAUNCH, "leak")
    return Review(warnings=tuple(notice for notice in notices if notice.code in codes))
