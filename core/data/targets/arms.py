"""Which arm of a trial each row was in. Arm 0 is the control, and the others are the treatment or the offers."""

from collections.abc import Sequence, Set
from contextlib import suppress

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.errors import InputError, Key, Location, listing, suggestion
from core.history.log.log import BLANK
from core.options.names import folded
from core.rows.rows import Rows

UNTREATED = frozenset({"control", "control group", "placebo", "untreated", "holdout"})
# These name the control too, but unlike those above they do not show that a column holds a trial's arms.
NO_OFFER = frozenset({"0", "none", "nothing", "no offer", "no contact", "no treatment", "usual care"})


def arm_key(name: str | float) -> str:
    """An arm's name in a form that is the same for all its spellings: Call and CALL, or 2 and 2.0."""
    with suppress(ValueError):
        return f"{float(name):.15g}"
    return folded(str(name))


def arm_names(cells: Sequence[str] | np.ndarray) -> dict[str, str]:
    """Map the `arm_key` of each arm among the `cells` to its first spelling."""
    names: dict[str, str] = {}
    for name in pd.unique(np.asarray(cells, dtype=object)):
        names.setdefault(arm_key(name), name.strip())
    return names


def usual_control(names: dict[str, str]) -> str | None:
    """Return the key of the arm that is named like a control, such as "placebo". None unless exactly one is."""
    found = names.keys() & UNTREATED or names.keys() & NO_OFFER
    return found.pop() if len(found) == 1 else None


def read_arms(
    rows: Rows, column: str, control: str | float | None, offers: Sequence[str], *, complete: bool = True
) -> tuple[Ints, list[str]]:
    """Return each row's arm, (rows,), and the arms' names for messages.

    The control is 0, and the `offers` follow in order. Without `offers`, there must be exactly one treatment. Unless
    the rows are `complete`, some arms may be absent.
    """
    if control is None and not offers and rows.look(column) != "text":
        return _ones_and_zeros(rows, column), ["untreated", "treated"]
    codes, spellings = pd.factorize(cells := rows.text(column))
    keys, names = [arm_key(spelling) for spelling in spellings], arm_names(spellings)
    rows.refuse_blanks(cells == "", column, "the treatment")
    if control is None and not offers:
        _refuse_stray_word(rows, column, np.array(keys)[codes], names.keys())
    where = Location(rows.file(column), column=column)
    untreated = _control(where, names, control)
    treated = [key for key in names if key != untreated]
    if offers:
        names = names if complete else {arm_key(offer): offer for offer in offers} | names
        _check_offers(where, {key: names[key] for key in names if key != untreated}, names[untreated], offers)
        treated = list(map(arm_key, offers))
    elif len(treated) > 1 or (complete and not treated):
        advice = ("To choose among several offers, take ", Key("template", "offers"), ".")
        raise InputError(
            where,
            f" holds {listing(names.values())}, but this problem needs a control and one treatment. ",
            *(advice if treated else ()),
            code="not_applicable",
        )
    order = [untreated, *treated]
    return np.array([order.index(key) for key in keys])[codes], [f"'{names[key]}'" for key in order]


def read_logged_arms(rows: Rows, column: str, control: str | float | None, offers: Sequence[str]) -> Ints:
    """Return each row's arm in a log, (rows,). A blank is BLANK, unless the file marks only those who were treated."""
    column = rows.column(column, Key("treatment"))
    spellings, codes = rows.coded(column, blank_missing=True)
    filled, arms = np.flatnonzero((spellings != "")[codes]), np.zeros(len(rows), np.int64)
    if not len(filled):
        return arms
    given, keys = rows.take(filled), {arm_key(one) for one in spellings if one}
    if rows.look(column) == "text" and control is None and keys.isdisjoint(UNTREATED | NO_OFFER):
        known = list(map(arm_key, offers)) or sorted(keys)[:1]
        if keys <= set(known):
            numbers = [known.index(arm_key(one)) + 1 if one else 0 for one in spellings]
            return np.array(numbers)[codes]
    arms[filled] = read_arms(given, column, control, offers, complete=False)[0]
    if not arms[filled].all():
        arms[(spellings == "")[codes]] = BLANK
    return arms


def _ones_and_zeros(rows: Rows, column: str) -> Ints:
    treated = rows.filled(column, "the treatment")
    if (odd := (treated != 0) & (treated != 1)).any():
        raise InputError(
            rows.place(odd.argmax(), column),
            ": the treatment must be 1 or 0, or yes or no. For other numbers, set ",
            Key("control"),
            ". For more than two arms, take ",
            Key("template", "offers"),
            ".",
            code="bad_value",
        )
    return treated.astype(np.int64)


def _refuse_stray_word(rows: Rows, column: str, keys: np.ndarray, found: Set[str]) -> None:
    """Refuse the first row whose key, (rows,), is neither yes nor no, in a column that has both."""
    for pair in ({"yes", "no"}, {"1", "0"}):
        if pair < found:
            row = int(np.isin(keys, list(pair)).argmin())
            raise InputError(
                rows.place(row, column),
                f": '{rows.text(column)[row]}' is neither yes nor no. Mark everyone who was meant to be treated with "
                "yes, whether or not they were reached.",
                code="bad_value",
            )


def _control(where: Location, names: dict[str, str], given: str | float | None) -> str:
    if given is None and (usual := usual_control(names)) is not None:
        return usual
    if given is None:
        raise InputError(
            where,
            f" holds {listing(sorted(names))}. Say which arm got nothing, with ",
            Key("control"),
            ".",
            code="missing_option",
        )
    if arm_key(given) not in names:
        raise InputError(
            where,
            f" has no arm '{given}', which ",
            Key("control"),
            f" names. {suggestion(str(given), names.values())}",
            code="unknown_name",
        )
    return arm_key(given)


def _check_offers(where: Location, arms: dict[str, str], control: str, offers: Sequence[str]) -> None:
    """Refuse an arm, other than the control, that is no offer, and an offer that is no arm."""
    keys = list(map(arm_key, offers))
    for offer, key in zip(offers, keys, strict=True):
        if key == arm_key(control):
            raise InputError(
                f"'{offer}' is the control, so it is no offer. Leave it out of ",
                Key("costs"),
                ".",
                code="conflicting_options",
            )
        if key not in arms or keys.count(key) > 1:
            advice = suggestion(offer, arms.values()) if arms else "Everyone is in the control."
            raise InputError(
                where,
                f" has no arm '{offer}', which ",
                Key("costs"),
                f" names. {advice}",
                code="unknown_name",
            )
    if unpriced := [name for key, name in arms.items() if key not in keys]:
        raise InputError(
            where,
            f": there is no cost for {listing(unpriced)}. Add it to ",
            Key("costs"),
            ", or correct the spelling in the file. To rule an offer out, give it 0 in ",
            Key("most"),
            ".",
            code="missing_option",
        )
