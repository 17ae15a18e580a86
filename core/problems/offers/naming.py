"""Matches what a study says about each offer to the offers, whose names and order come from the key `costs`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from core.errors import Key, OptionError, listing, suggestion
from core.options.names import folded
from core.problems.side_constraints.fields import distinct_names


def distinct_offers(table: Mapping[str, Any]) -> Mapping[str, Any]:
    if not all(map(folded, table)):
        raise ValueError("an offer has no name")
    return distinct_names(table, "offer")


def entries_in_order(table: Mapping[str, Any], offers: Sequence[str], key: str) -> list[Any]:
    """Return the values of a dict by offer, in the order of `offers`, with None for an offer that it lacks.

    A name that is no offer is refused, as a fault in the option `key`.
    """
    for name in table:
        if folded(name) not in map(folded, offers):
            message = (
                f"'{name}' is not among the offers that have ",
                Key("costs"),
                f". {suggestion(name, offers)}",
            )
            raise OptionError(*message, at=(key,))
    given = {folded(name): entry for name, entry in table.items()}
    return [given.get(folded(offer)) for offer in offers]


def columns_in_order(bound: Any, offers: Sequence[str], key: str) -> Any:
    """Return a tuple with each offer's column, from a name, a tuple of names or a dict by offer.

    Anything else, such as None or the dict that describes a trial, is returned as it is.
    """
    if isinstance(bound, str | tuple):
        return _listed_in_order((bound,) if isinstance(bound, str) else bound, offers, key)
    if (
        not isinstance(bound, dict)
        or "outcome" in bound
        or set(map(folded, offers)).isdisjoint(map(folded, bound))
    ):
        return bound
    columns = entries_in_order(distinct_offers(bound), offers, key)
    for offer, column in zip(offers, columns, strict=True):
        if not isinstance(column, str):
            raise OptionError(f"name the column for the offer '{offer}'.", code="missing_option", at=(key,))
    return tuple(columns)


def _listed_in_order(columns: Sequence[Any], offers: Sequence[str], key: str) -> tuple[Any, ...]:
    """Return the columns in the order of the offers that they name, so that gain_sms goes to 'sms'.

    If none names an offer, they keep their order. It refuses columns that do not match the offers one to one.
    """
    named = [_naming(offer, columns) for offer in offers]
    matched = tuple(found[0] for found in named if len(found) == 1) if any(named) else tuple(columns)
    if not len(columns) == len(offers) == len(set(matched)):
        raise OptionError(
            f"the columns {listing(columns)} do not match the offers {listing(offers)}, which have ",
            Key("costs"),
            ". Give each offer one cost and one column, and name that column after it.",
            code="mismatch",
            at=(key,),
        )
    return matched


def _naming(offer: str, columns: Sequence[Any]) -> list[Any]:
    """Return the columns with the shortest names among those that contain the offer's name as whole words.

    So 'call' gets gain_call, and leaves gain_long_call to 'long call'.
    """

    def spaced(name: Any) -> str:
        return " ".join(["", *re.findall(r"[^\W_]+", folded(str(name))), ""])

    holding = [column for column in columns if spaced(offer) in spaced(column)]
    return [one for one in holding if len(spaced(one)) == min(len(spaced(other)) for other in holding)]
