"""Keeping each number of a list, such as `weights = [1, 2, 3]`, with its item when a plan gets a newer file."""

from collections.abc import Sequence

from core.data.dataset import Dataset
from core.data.layouts.ordering import listed_parameters
from core.errors import InputError, listing
from core.rows.keys import positions
from core.study.schema import Study
from core.tables import Files


def with_lists_reordered(study: Study, files: Files, trained_items: Sequence[str]) -> Study:
    """Return the study with its per-item values, such as `weights = [1, 2, 3]`, in the order of the items in `files`.

    They are now in the order of `trained_items`. A new item, which has no such value, is refused.
    """
    if not trained_items:
        return study
    layout = Dataset.read(files, study.data, study.split, study.problem).layout
    if not (names := listed_parameters(layout.rows, study.problem)):
        return study
    places = positions(layout.items, trained_items)
    if new := [item for item, place in zip(layout.items, places, strict=True) if place < 0]:
        raise InputError(
            f"the list has no entry for {listing(new)}, which {layout.rows.file()} has and the plan's study did "
            "not. Leave it out, or start a new study.",
            code="mismatch",
            at=("problem", names[0]),
        )
    lists = {name: tuple(getattr(study.problem, name)[place] for place in places) for name in names}
    return study.model_copy(update={"problem": study.problem.model_copy(update=lists)})
