"""Each unit's chance of every arm, estimated from the columns that it depended on."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.assignment import LEAST
from core.rows.encoding import Encoder, Input
from core.rows.keys import combined

FOLDS = 5
MOST_DENSE_LEVELS = 20
MOST_FITTED = 100_000  # units that a model is fitted on


def estimated_chances(columns: Sequence[Input], arm: Ints) -> Floats:
    """Estimate each unit's chance of each arm from the `columns`, out of fold, (arms, units).

    The model with the best likelihood is used: the arms' shares among units with equal values, a logistic
    regression or a tree. No outcome is read, so it is fitted to test rows too, which may hold values that
    training lacks, such as later weeks.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.tree import DecisionTreeClassifier

    units = np.arange(len(arm))
    blocks = reduce(combined, (pd.factorize(one.values, use_na_sentinel=False)[0] for one in columns))
    # Dealt out arm by arm and block by block, so that each fold has the shares of the whole.
    fold = np.argsort(np.lexsort((np.random.default_rng(0).permutation(units), blocks, arm))) % FOLDS
    design = design_matrix(columns, Encoder.fit(columns, units))
    trees = (
        DecisionTreeClassifier(max_leaf_nodes=leaves, min_samples_leaf=50, random_state=0)
        for leaves in (3, 8, 32)
    )
    candidates = [
        _block_shares(blocks, arm, fold),
        *(_predicted(model, design, arm, fold) for model in (LogisticRegression(max_iter=1_000), *trees)),
    ]
    return max(candidates, key=lambda chances: np.log(np.maximum(chances[arm, units], 1e-3)).sum())


def missing_arm(arm: Ints, chances: Floats) -> tuple[int, Ints] | None:
    """Find an arm that some units had almost no chance of getting. Returns its number and those units, or None.

    An estimated chance may dip below LEAST by luck, so clearly too few of them must have got the arm.
    """
    from scipy.special import pdtr

    for number, own in enumerate(chances):
        rare = np.flatnonzero(own < LEAST)
        if pdtr((arm[rare] == number).sum(), LEAST * len(rare)) < 1e-3:
            return number, rare
    return None


def design_matrix(inputs: Sequence[Input], encoder: Encoder) -> Any:
    """Encode the inputs as a matrix (rows, columns): standardised numbers, then one-hot categories.

    It is sparse if the categories have many levels.
    """
    from scipy.sparse import csr_array, hstack

    numbers, codes = encoder.encode(inputs, np.arange(len(inputs[0].values)))
    # scikit-learn's trees take only int32.
    starts = np.arange(len(codes) + 1, dtype=np.int32) * codes.shape[1]
    one_hot = np.ones(codes.size), codes.ravel().astype(np.int32), starts
    shape = len(codes), encoder.total_levels + 1
    levels = csr_array(one_hot, shape=shape)
    if encoder.total_levels <= MOST_DENSE_LEVELS:
        return np.hstack([numbers, levels.toarray()], dtype=numbers.dtype)
    return hstack([csr_array(numbers), levels], format="csr")


def _block_shares(blocks: Ints, arm: Ints, fold: Ints) -> Floats:
    """Estimate each unit's chance of each arm, (arms, units), as the arm's share among the units of the same block.

    A block is the units with equal values in the columns that the chance depends on. The unit's own fold is
    left out, and one more unit with the shares of the whole trial smooths the estimate.
    """
    counts = np.zeros((arm.max() + 1, blocks.max() + 1, FOLDS))
    np.add.at(counts, (arm, blocks, fold), 1)
    others = counts.sum(axis=2)[:, blocks] - counts[:, blocks, fold] + np.bincount(arm)[:, None] / len(arm)
    return others / others.sum(axis=0)


def _predicted(model: Any, design: Any, arm: Ints, fold: Ints) -> Floats:
    chances = np.zeros((arm.max() + 1, len(arm)))
    for held_out in range(FOLDS):
        fitted = np.random.default_rng(0).permutation(np.flatnonzero(fold != held_out))[:MOST_FITTED]
        own = np.flatnonzero(fold == held_out)
        model.fit(design[fitted], arm[fitted])
        chances[np.ix_(model.classes_, own)] = model.predict_proba(design[own]).T
    return chances
