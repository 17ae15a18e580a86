"""Settling what a study of a history learns from: which rows, and which columns in which role."""

from collections.abc import Sequence

from core.errors import Notice
from core.history.columns.blank_future import without_blank_future
from core.history.columns.roles import usable_columns, with_roles
from core.history.request import HistoryRequest
from core.rows.options import Data
from core.rows.rows import Rows


def for_training(request: HistoryRequest, columns: Sequence[str]) -> tuple[Rows, Data, list[Notice]]:
    """Return a history's rows without the blank future ones, its `[data]` with the inputs filled in, and warnings.

    `columns` are the inputs that the study names, or if it names none, all that have no other role.
    """
    data = request.data
    rows, left_out = without_blank_future(request)
    if data.inputs is not None:
        return rows, data.model_copy(update={"inputs": tuple(columns)}), [*left_out]
    # The rows that are left out show which columns are filled in ahead.
    data, guessed = with_roles(request, usable_columns(rows, data, columns))
    return rows, data, [*left_out, *guessed]
