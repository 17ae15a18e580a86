"""Checking and converting what a Python user passes in: arrays of any kind, and functions that may fail."""

import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, all_finite
from core.data.instances import Features
from core.errors import InputError

Rows: TypeAlias = pd.DataFrame | pd.Series | np.ndarray | str | Path


def finite_numbers(given: Any, what: str) -> Floats:
    """Copy a tensor, frame, array or list to float64, and refuse NaN and infinity.

    `what` names the argument in a message, such as "'true'".
    """
    try:
        array = np.asarray(from_torch(given))
        if given is None or array.dtype.kind not in "biufO":
            raise TypeError
        array = array.astype(np.float64, order="C")  # a copy, since the caller may reuse its memory
    except (TypeError, ValueError):
        raise InputError(
            f"{what} must be numbers, in rows of one length, not {reprlib.repr(given)}.", code="bad_value"
        ) from None
    if not all_finite(array):
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        found = "NaN" if np.isnan(np.atleast_1d(array)[*place]) else "an infinite number"
        where = f" at {place}" if array.ndim else ""
        raise InputError(f"{what} has {found}{where}. Every number must be finite.", code="bad_value")
    return array


def as_frame(name: str, rows: Rows) -> pd.DataFrame:
    """Turn an array, series or tensor into a data frame.

    Unnamed columns become `name_1`, `name_2` and so on, so that those of features and targets do not clash.
    """
    rows = from_torch(rows)
    if not isinstance(rows, pd.DataFrame | pd.Series | np.ndarray) or not rows.ndim:
        raise InputError(
            f"'{name}' must be a data frame, an array of rows and columns, or a file's path, and not this "
            f"{type(rows).__name__}.",
            code="bad_option",
        )
    if rows.ndim > 2:
        raise InputError(
            f"'{name}' has the shape {rows.shape}, but a study takes rows and columns. Flatten it with "
            f".reshape({len(rows)}, -1). A network of your own can undo that with torch.nn.Unflatten.",
            code="mismatch",
        )
    frame = pd.DataFrame(rows)
    if isinstance(frame.columns, pd.RangeIndex) and not isinstance(getattr(rows, "name", None), str):
        return frame.set_axis([f"{name}_{column + 1}" for column in frame.columns], axis="columns")
    return frame


def as_builtin(given: Any) -> Any:
    """Convert arrays, tensors and paths, at any depth, to the lists, numbers and text that a study file holds.

    A data frame is refused.
    """
    if isinstance(given, Mapping):
        return {key: as_builtin(value) for key, value in given.items()}
    if isinstance(given, list | tuple | range):
        return [as_builtin(entry) for entry in given]
    if isinstance(given, pd.DataFrame):
        raise InputError(
            "Pass a data frame as a keyword, as in run_study(study, features=frame).", code="bad_option"
        )
    return given.tolist() if hasattr(given, "tolist") else str(given) if isinstance(given, Path) else given


def dense_inputs(features: Features, rows: slice = slice(None)) -> Floats:
    """Return the inputs as a user's own model sees them: the numbers, then a column of 0 and 1 for each level."""
    numbers = features.numbers[rows]
    one_hot = np.zeros((len(numbers), features.levels + 1))
    np.put_along_axis(one_hot, features.codes[rows], 1.0, axis=1)
    return np.hstack([numbers, one_hot[:, :-1]])


@contextmanager
def user_code(what: str, advice: str = "") -> Iterator[None]:
    """Report an exception from the user's own function as an `InputError`, with the original as its cause."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{what} raised {type(error).__name__}: {error}\n{advice}".strip(), code="own_code"
        ) from error


def from_torch(given: Any) -> Any:
    """Convert a tensor to float64 NumPy. Anything else is returned as it is, without importing torch."""
    if not hasattr(given, "detach"):
        return given
    from core.predictors.torch_bridge import as_array

    return as_array(given)
