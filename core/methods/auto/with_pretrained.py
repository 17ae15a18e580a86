"""Blending with a pretrained forecaster. Its forecasts are slow, so only the validation part gets them."""

from dataclasses import replace

import numpy as np

from core.data.task import Task
from core.errors import InputError
from core.methods.auto.blend import Blend
from core.methods.auto.weights import cautious_weights
from core.methods.pretrained import Pretrained
from core.predictors.policy import Fit
from core.predictors.progress import Progress

SHARES = np.array(
    [0.5, 0.25, 0.75, 0.0, 1.0]
)  # of the forecaster. An even blend stays unless another is proven better


def with_pretrained(
    fit: Fit[Blend], model: str, train: Task, validation: Task, progress: Progress
) -> Fit[Blend]:
    """Add a pretrained forecaster to the blend, with a weight that is chosen on validation.

    If the forecaster cannot be used, the blend stays as it is, and a note says why.
    """
    try:
        forecaster = Pretrained(model=model).fit(train, validation, 0, progress).policy
        predictions = np.array([fit.held_out, forecaster.predict(validation.features)])
    except InputError as error:  # such as a model that cannot be fetched
        note = f"The ready-made forecaster failed, and is left out. {error}"
        return replace(fit, notes=(f"{note} {fit.notes[0]}", *fit.notes[1:]))
    options = np.column_stack([1 - SHARES, SHARES])
    best = validation.regret(np.tensordot(options, predictions, 1)).mean(axis=1).argmin()
    own, theirs = weights = cautious_weights(validation, predictions, options[0], options[best])
    note = f"A ready-made forecaster gives {theirs:.0%} of each prediction, and the automatic choice gives the rest."
    return replace(
        fit,
        policy=Blend([*fit.policy.members, forecaster], np.append(own * fit.policy.weights, theirs)),
        notes=(f"{note} {fit.notes[0]}", *fit.notes[1:]),
        held_out=np.tensordot(weights, predictions, 1),
    )
