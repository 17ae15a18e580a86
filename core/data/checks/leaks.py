"""Ways in which a study can see what would not be known when the decision is made."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.arrays import Floats, Ints, offsets_of, order_by, owners, sums
from core.data.checks.suspects import Handling, Suspect
from core.data.dataset import Dataset
from core.data.layouts.layout import Layout
from core.data.parts import Fold
from core.errors import listing
from core.rows.encoding import Input

LEAK = 0.995  # the correlation with a target from which an input is suspect
SUM = 1 - 1e-6  # the same for their total, in which noise cancels, so that honest inputs come close too
ROUNDING = 0.01  # the share of a column's spread by which a spreadsheet's formula may be off
LEAST_ROWS = 10
SAMPLE_ROWS = 100_000  # a correlation is taken on a sample of about this many rows, where there are more
JOINT = 0.999  # the share of a target's variance from which several inputs together are suspect
JOINT_ROWS, JOINT_INPUTS = 2_000, 500  # the most on which that is tested


def leaks(dataset: Dataset, targets: Floats, fold: Fold) -> list[Suspect]:
    """Find the numeric inputs that give a target away on the training rows. `targets` is (rows, outputs).

    A multiple, the total or the addends of a target are clear cases. Any other close input may be a very good
    forecast.
    """
    layout, train = dataset.layout, fold.train.rows
    if not (numbers := [one for one in dataset.inputs if dataset.kinds.get(one.name) == "number"]):
        return []
    totals = _totals(layout, targets)
    thresholds = np.append(np.full(targets.shape[1], LEAK), SUM)
    close: dict[str, tuple[int, bool]] = {}  # each suspect's output, and whether it is a multiple of that
    for rows, sizes in _groupings(layout, train):
        outputs = np.column_stack([targets[rows], totals[rows]])
        wanted = _normalised(outputs, sizes)
        varying = np.square(wanted).sum(axis=0)  # the number of groups in which each target varies
        for one in numbers:
            values = _normalised(one.values[rows, None], sizes)[:, 0]
            for output in np.flatnonzero(np.abs(values @ wanted) > thresholds * varying + 1e-9).tolist():
                is_multiple = _is_multiple(one.values[rows], outputs[:, output], sizes)
                if is_multiple or one.name not in close:
                    close[one.name] = output, is_multiple
                if is_multiple:
                    break
    others = [one for one in dataset.inputs if one.name not in close]
    found = []
    for name, (output, is_multiple) in close.items():
        is_total = output == targets.shape[1]
        has_rivals = bool(others) and (is_total or _predict(others, targets[:, output], train))
        finding = f"The input '{name}' predicts a target, or their total, almost perfectly."
        found.append(Suspect((name,), finding, _handling(is_multiple, has_rivals)))
    return found or list(_parts_of_target(dataset.inputs, numbers, targets, train))


def _handling(is_exact: bool, has_rivals: bool) -> Handling:
    """Choose what to do with a leaking input: only warn if no other input predicts the target (`has_rivals`).

    Otherwise leave an exact leak out, and ask the user about any other.
    """
    if not has_rivals:
        return Handling.WARN
    return Handling.LEAVE_OUT if is_exact else Handling.ASK


def _is_multiple(values: Floats, target: Floats, sizes: Ints) -> bool:
    """Tell whether `values` are the `target` times one factor per group, up to rounding. Blanks are ignored.

    The groups are consecutive rows, and `sizes` gives their lengths.
    """
    offsets, target, values = offsets_of(sizes), np.where(np.isnan(values), 0, target), np.nan_to_num(values)
    factors = sums(values * target, offsets) / np.maximum(sums(target**2, offsets), 1e-300)
    spread = values - (sums(values, offsets) / sizes).repeat(sizes)
    return bool(np.linalg.norm(values - factors.repeat(sizes) * target) <= ROUNDING * np.linalg.norm(spread))


def _predict(inputs: Sequence[Input], target: Floats, train: Ints) -> bool:
    """Tell whether any of the inputs is correlated with the target by more than chance.

    If none is, a column that gives the target is all that there is to learn from, and may well be its cause.
    """
    from scipy.special import chdtrc

    rows = train[:: -(-len(train) // SAMPLE_ROWS)]
    together = np.array([len(rows)])
    wanted = _normalised(target[rows, None], together)[:, 0]
    for one in inputs:
        if one.levels is None:
            freedom, share = 1, (_normalised(one.values[rows, None], together)[:, 0] @ wanted) ** 2
        else:
            counts, totals = np.bincount(one.values[rows]), np.bincount(one.values[rows], wanted)
            freedom, share = int(np.count_nonzero(counts)), (totals**2 / np.maximum(counts, 1)).sum()
        if chdtrc(freedom, len(rows) * share) < 1e-3 / len(inputs):
            return True
    return False


def _groupings(layout: Layout, train: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield two samples of the training rows in which to look for leaks, each as row numbers and group sizes.

    The first is one group. The second, if there are items, has a group for each: revenue reveals sales, but at another
    price for each item. It keeps whole items, so that each has rows enough.
    """
    share = SAMPLE_ROWS / len(train)
    together = train[np.random.default_rng(0).random(len(train)) < share]
    yield together, np.array([len(together)])
    if layout.item_codes is not None:
        counts = np.bincount(items := layout.item_codes[train])
        shuffled = np.random.default_rng(0).permutation(len(counts))
        counts[shuffled[np.searchsorted(counts[shuffled].cumsum(), SAMPLE_ROWS) + 1 :]] = 0
        sampled = (counts > 0)[items]
        yield train[sampled][order_by(items[sampled])], counts[counts > 0]


def _parts_of_target(
    inputs: Sequence[Input], numbers: Sequence[Input], targets: Floats, train: Ints
) -> Iterator[Suspect]:
    """Yield a `Suspect` if some numeric inputs together give a target as their weighted sum.

    A blank counts as 0, as it does in a spreadsheet's sum.
    """
    rows = train[:: -(-len(train) // JOINT_ROWS)]
    if not 1 < len(numbers) <= min(JOINT_INPUTS, (len(rows) - LEAST_ROWS) // 2):
        return
    together = np.array([len(rows)])
    values = np.nan_to_num(np.column_stack([one.values[rows] for one in numbers]))
    design, wanted = _normalised(values, together), _normalised(targets[rows], together)
    weights = np.linalg.lstsq(design, wanted)[0]
    explained = np.flatnonzero(np.square(design @ weights).sum(axis=0) > JOINT)
    signs = np.sign(weights[:, explained]) * (np.abs(weights[:, explained]) > np.sqrt(1 - JOINT))
    if parts := tuple(one.name for one, own in zip(numbers, signs, strict=True) if own.any()):
        given = targets[rows][:, explained]
        is_sum = ((given - values @ signs).std(axis=0) <= ROUNDING * given.std(axis=0)).all()
        others = [one for one in inputs if one.name not in parts]
        yield Suspect(
            parts,
            f"The inputs {listing(parts)} together give a target almost exactly, as its parts would.",
            _handling(bool(is_sum), _predict(others, targets[:, explained[0]], train)),
        )


def _totals(layout: Layout, targets: Floats) -> Floats:
    """(rows,) The sum of the targets of each row's instance, which an export often has as a column."""
    return sums(targets.sum(axis=1), layout.offsets)[owners(layout.offsets)]


def _normalised(values: Floats, sizes: Ints) -> Floats:
    """Centre each column and scale it to length 1 within each group, so that a dot product sums correlations.

    The groups lie one after another. Blanks, groups with few rows and groups that never vary are 0.
    """
    offsets, blank = offsets_of(sizes), np.isnan(values)
    count = sizes[:, None] - (sums(blank, offsets) if blank.any() else 0)
    centred = np.where(blank, 0.0, values)
    centre = sums(centred, offsets) / np.maximum(count, 1)
    centred -= centre.repeat(sizes, axis=0)
    centred[blank] = 0.0
    length = np.sqrt(sums(np.square(centred), offsets))
    usable = (count >= LEAST_ROWS) & (length > 1e-12 * np.abs(centre) * np.sqrt(count))
    return centred / np.where(usable, length, np.inf).repeat(sizes, axis=0)
