"""Refusing new rows in which an important input is blank, recoded or in another unit.

An input that hardly matters is only warned of. Single cells are for `wild_cells`.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.data.dataset import Dataset
from core.decisions.study_rows import StudyRows
from core.errors import InputError, Location, listing
from core.predictors.policy import Policy, contributions
from core.rows.encoding import FAR, Input, Scale

RELIED_ON = 0.2  # the share of the predictions' variance that the lost inputs must account for
FEW_CATEGORIES = 20  # an input with more, such as a product, may well have only new ones
SEVERAL = 5  # different numbers, which one extreme case does not explain


def refuse_lost_inputs(new: Dataset, rows: Ints, policy: Policy, study: StudyRows) -> None:
    built = {one.name for one in new.built.inputs}
    given = (one.take(rows) for one in new.inputs if one.name not in built)
    lost = {one.name: fault for one in given for fault in _faults(one, one.name in new.kinds, study)}
    if lost and (shares := _shares(policy, lost, study)).sum() > RELIED_ON:
        name = list(lost)[shares.argmax()]
        others = [other for other in lost if other != name]
        raise InputError(
            Location(new.layout.rows.file()),
            f": the predictions rest on '{name}', but {lost[name]}",
            f" Check {listing(others)} too." if others else "",
            code="suspect_value",
        )


def _faults(new: Input, is_column: bool, study: StudyRows) -> Iterator[str]:
    """Yield the end of an error message if an input's new values are all blank, in another unit, or all unseen.

    `is_column` is False for an input that was computed, such as the month of a date. Its categories may all be new.
    """
    encoder = study.trained.encoder
    if _blanks(new).all():
        if _longest_stretch(_blanks(study.input(new.name))) < len(new.values):
            yield "it is blank on every row. Fill it in."
    elif new.levels is None:
        if _is_in_another_unit(new, scale := encoder.scales[new.name], study):
            yield (
                f"its values run from {np.nanmin(new.values):,.6g} to {np.nanmax(new.values):,.6g}, and in training "
                f"from {scale.least:,.6g} to {scale.most:,.6g}. Give it in the study's unit. If the values are "
                "right, train on data that has such values."
            )
    elif is_column and len(seen := encoder.levels[new.name]) <= FEW_CATEGORIES:
        codes = np.unique(new.values[~_blanks(new)])
        if len(codes) > 1 and (encoder.known(new)[codes] < 0).all():
            yield (
                f"training saw none of its values. It has {listing(new.levels[code] for code in codes)}, and the "
                f"study had {listing(filter(None, seen))}. Spell them as the study did, or train on data that has them."
            )


def _is_in_another_unit(new: Input, scale: Scale, study: StudyRows) -> bool:
    """Return whether an input's new values seem to be in another unit than the study's, as grams for kilograms.

    Either their usual value is far out of range and a multiple of what it was, or all are a small fraction of it.
    """
    values = new.values[~np.isnan(new.values)]
    several, middle = len(np.unique(values)) >= SEVERAL, float(np.median(values))
    if max(scale.least - middle, middle - scale.most) > FAR * (scale.most - scale.least):
        low, high = sorted((abs(middle), abs(scale.mean) + scale.deviation))
        return high > (1.5 if several else 10) * low and not study.is_counter(new.name)
    if several and 10 * (largest := np.abs(values).max()) < scale.deviation:  # as with 0.35 for 35%
        sizes = np.abs(study.numbers(new.name))
        return bool(np.mean(sizes[sizes > 0] <= largest) < 0.05)
    return False


def _shares(policy: Policy, names: Mapping[str, str], study: StudyRows) -> Floats:
    """(names,) The share of the predictions' variance that each input accounts for, on the study's rows."""
    encoder, added = study.trained.encoder, contributions(policy, study.sample)
    variances = np.bincount(encoder.column_inputs, added.var(axis=0).sum(axis=1))
    return variances[[encoder.names.index(name) for name in names]] / (variances.sum() or 1.0)


def _blanks(one: Input) -> Bools:
    if one.levels is None:
        return np.isnan(one.values)
    return np.array([level == "" for level in one.levels])[one.values]


def _longest_stretch(marked: Bools) -> int:
    return int(np.diff(np.flatnonzero(np.r_[True, ~marked, True])).max()) - 1
