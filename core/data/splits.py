"""Dealing units out to training, validation and test, and grouping each part into instances."""

from itertools import pairwise

import numpy as np

from core.arrays import Ints, owners
from core.data.layouts.layout import Layout
from core.data.parts import Fold
from core.errors import InputError, Key, Location
from core.rows.keys import first_rows, folded, key_codes
from core.rows.options import Split

PARTS = ("train", "validation", "test")
SPELLINGS = {"training": "train", "val": "validation", "valid": "validation", "testing": "test"}
GAP = len(PARTS)  # in a deal, beside the positions in PARTS
LOG_FOLDS, LOG_FRACTIONS, MOST_FOLDED_ROWS = 3, (0.55, 0.15, 0.3), 500_000


def with_defaults(layout: Layout, split: Split) -> Split:
    """Fill in the kind of split: by a column if one is named, in date order if dated, or else random.

    A log has few instances, each of them large, so more of them are tested: in folds, unless it is very short or
    very large.
    """
    if (
        layout.overlaps is not None
        and not (split.kind or split.column)
        and split.fractions == Split().fractions
    ):
        first_tested = len(layout) // 2
        has_room = first_tested - layout.overlaps[first_tested] >= 2 and first_tested >= LOG_FOLDS
        in_folds = has_room and len(layout.rows) <= MOST_FOLDED_ROWS
        own = {"kind": "folds" if in_folds else "ordered", "folds": LOG_FOLDS, "fractions": LOG_FRACTIONS}
        return split.model_copy(update=own)
    kind = split.kind or ("column" if split.column else "random" if layout.times is None else "ordered")
    return split.model_copy(update={"kind": kind})


def make_folds(layout: Layout, split: Split) -> list[Fold]:
    """Split the layout's units into parts. There is one fold, unless the split's kind is `folds`."""
    rng = np.random.default_rng(split.seed)
    blocks = blocks_of(layout, split)
    deals = [_with_gap(layout, split, deal) for deal in _deal(layout, split, blocks, rng)]
    folds = []
    for number, deal in enumerate(deals, start=1):
        parts = []
        for index, name in enumerate(PARTS):
            if len(units := np.flatnonzero(deal == index)) == 0:
                raise _empty(layout, split, name, int(blocks.max()) + 1)
            prefix = f"fold {number} {name}" if len(deals) > 1 else name
            parts.append(layout.part(units, prefix, rng))
        gap = layout.part(units, "gap", rng) if len(units := np.flatnonzero(deal == GAP)) else None
        train, validation, test = parts
        folds.append(Fold(train, validation, test, gap))
    return folds


def blocks_of(layout: Layout, split: Split) -> Ints:
    """Number the layout's units, (units,), so that those which must stay in one part of the split share a number.

    These are units linked by a value of `split.group`, or without it, those of one date in an ordered split
    or folds. A log's groups recur in every period, so they link none.
    """
    if split.group is None or layout.overlaps is not None:
        if layout.times is not None and split.kind in ("ordered", "folds"):
            return np.unique(layout.times, return_inverse=True)[1]
        return np.arange(len(layout))
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    groups = len(layout) + key_codes([layout.rows], [split.group], fold=True)
    nodes = int(groups.max()) + 1
    links = coo_array((np.ones(len(groups), bool), (owners(layout.offsets), groups)), shape=(nodes, nodes))
    return connected_components(links, directed=False)[1][: len(layout)]


def _deal(layout: Layout, split: Split, blocks: Ints, rng: np.random.Generator) -> list[Ints]:
    """Assign each unit to training, validation or test, and return one such array for each fold.

    An entry is a position in PARTS, or -1 if the fold leaves the unit out. The units of a block stay together.
    """
    if split.kind == "column":
        return [_by_column(layout, split, blocks)]
    in_order = split.kind == "ordered" or (split.kind == "folds" and layout.times is not None)
    sizes = np.bincount(blocks)
    order = np.arange(len(sizes)) if in_order else rng.permutation(len(sizes))
    # Where the middle of each unit's block lies, from 0 to 1, with the blocks lined up in that order.
    place = ((np.cumsum(sizes[order]) - sizes[order] / 2) / len(blocks))[np.argsort(order)][blocks]
    train, validation, _ = split.fractions
    if split.kind != "folds":
        return [np.searchsorted([train, train + validation], place, side="right")]
    kept = train / ((train + validation) or 1)
    edges = np.linspace(0.5 if in_order else 0.0, 1.0, split.folds + 1)
    deals = []
    for low, high in pairwise(edges):
        if in_order:
            deal = np.searchsorted([low * kept, low, high], place, side="right")
            deals.append(np.where(deal == len(PARTS), -1, deal))
        else:
            rest = 1 - (high - low)
            deals.append(np.searchsorted([rest * kept, rest], (place - high) % 1, side="right"))
    return deals


def _with_gap(layout: Layout, split: Split, deal: Ints) -> Ints:
    """Take the units whose targets reach into the test out of a deal's training and validation parts.

    Unless a column gives the parts, what is left is shared between those two again, with a unit for each at least.
    """
    tested = np.flatnonzero(deal == PARTS.index("test"))
    if layout.overlaps is None or not len(tested) or split.kind == "random":
        return deal
    first, deal = int(tested[0]), deal.copy()
    if split.kind == "ordered":  # a short log's test begins as soon as there is anything to learn from
        has_enough = np.arange(len(deal)) - layout.overlaps >= 2
        first = max(first, int(has_enough.argmax()))
    learned = first - int(layout.overlaps[first])
    deal[learned:first] = GAP
    if split.kind != "column" and learned >= 2:
        train, validation, _ = split.fractions
        trained = np.clip(round(learned * train / ((train + validation) or 1)), 1, learned - 1)
        deal[:learned] = np.arange(learned) >= trained
    return deal


def _by_column(layout: Layout, split: Split, blocks: Ints) -> Ints:
    rows, column = layout.rows, str(split.column)
    written = rows.text(column)
    spellings, codes = np.unique(folded(written), return_inverse=True)
    names = [SPELLINGS.get(spelling, spelling) for spelling in spellings]
    parts = np.array([PARTS.index(name) if name in PARTS else -1 for name in names])[codes]
    if (parts < 0).any():
        row = int(parts.argmin())
        raise InputError(
            rows.place(row, column), f": '{written[row]}' is not train, validation or test.", code="bad_value"
        )
    units = owners(layout.offsets)
    for together, what in ((units, "instance"), (blocks[units], f"'{split.group}'")):
        first = first_rows(together)[together]
        if (apart := parts != parts[first]).any():
            row = int(apart.argmax())
            raise InputError(
                rows.place(row, column),
                f": this row is in '{written[row]}', but row {rows.line(first[row], column)} of the same {what} "
                f"is in '{written[first[row]]}'. They must be in one part.",
                code="mismatch",
            )
    return parts[layout.offsets[:-1]]


def _empty(layout: Layout, split: Split, part: str, blocks: int) -> InputError:
    if split.kind == "column":
        where = Location(layout.rows.file(split.column), column=split.column)
        return InputError(
            where, f": the {part} part is empty. Mark some rows as '{part}'.", code="too_little_data"
        )
    if split.kind != "folds" and split.fractions[PARTS.index(part)] == 0:
        return InputError(
            f"the {part} part is empty. Give it a share above 0.",
            code="bad_option",
            at=("split", "fractions"),
        )
    units = "rows" if layout.deals_rows else "instances"
    if split.group and blocks < len(PARTS) <= len(layout):
        return InputError(
            Location(layout.rows.file()),
            f": the {part} part is empty, since '{split.group}' ties the {len(layout):,} {units} into fewer "
            "groups than there are parts. Change or remove ",
            Key("group", table="split"),
            ", or shuffle the rows into lists, with ",
            Key("cohort_size"),
            " in place of the keys.",
            code="too_little_data",
        )
    together = f", kept together by '{split.group}'," if split.group else ""
    verb, key = ("use fewer", "folds") if split.kind == "folds" else ("change", "fractions")
    return InputError(
        Location(layout.rows.file()),
        f": the {part} part is empty, since {len(layout):,} {units}{together} are too few for this split. Add "
        f"data, or {verb} ",
        Key(key, table="split"),
        ".",
        code="too_little_data",
    )
