"""Refuses a cell of the new rows that is so far out that it alone would decide, as 9999 for an age would."""

import numpy as np

from core.arrays import Bools, Floats
from core.data.dataset import Dataset
from core.data.instances import Features
from core.decisions.study_rows import StudyRows
from core.errors import InputError, counted
from core.predictors.policy import Policy, contributions
from core.rows.encoding import Scale

MULTIPLE = 3  # of the greatest size in training. A price that has doubled is no slip


def refuse_wild_cells(new: Dataset, features: Features, policy: Policy, study: StudyRows) -> None:
    """Refuse a number far outside its input's usual range, if it has a large effect on its row's prediction.

    The effect is large if it is more than the study's predictions differ among themselves.
    """
    encoder, built = study.trained.encoder, {one.name for one in new.built.inputs}
    for one in new.inputs:
        if one.levels is not None or one.name in built or one.name not in new.kinds:
            continue
        values, scale = one.values[features.rows], encoder.scales[one.name]
        wild = np.flatnonzero(_are_wild(values, scale))
        if not wild.size or study.is_counter(one.name):
            continue
        own = encoder.column_inputs == encoder.names.index(one.name)
        moved = contributions(policy, features.of_rows(wild))[:, own].sum(axis=1)
        spread = np.ptp(contributions(policy, study.sample).sum(axis=1), axis=0)
        if (decisive := wild[(np.abs(moved) > spread).any(axis=1)]).size:
            raise InputError(
                new.layout.rows.place(features.rows[decisive[0]], one.name),
                f": {values[decisive[0]]:,.6g} would outweigh every other input, since training saw only "
                f"{scale.least:,.6g} to {scale.most:,.6g}. Correct it, or leave it blank. If it is right, train "
                "on data that has such values.",
                f" The column has {counted(len(decisive), 'such cell')}." if len(decisive) > 1 else "",
                code="suspect_value",
            )


def _are_wild(values: Floats, scale: Scale) -> Bools:
    """Mark the values that lie too far outside the training range, (rows,).

    A range that is n standard deviations wide allows n times its width beyond either end, so an input with a long
    tail, such as an income, may go further. A marked value must also be over `MULTIPLE` times the greatest absolute
    value in training.
    """
    width, beyond = scale.most - scale.least, np.maximum(scale.least - values, values - scale.most)
    greatest = max(abs(scale.least), abs(scale.most))
    return (beyond > width * (width / scale.deviation)) & (np.abs(values) > MULTIPLE * greatest)
