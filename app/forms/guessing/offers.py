"""Guesses the arms of a trial that has more than two, and the names of the offers."""

from collections.abc import Sequence
from typing import Any

from app.forms.guessing.names import ARMS, hinted, treatments, words
from app.forms.guessing.upload import Upload
from core.data.targets.arms import NO_OFFER, UNTREATED, arm_key, arm_names, usual_control

MOST_ARMS = 12


def arms_in(upload: Upload, column: str | None) -> dict[str, str]:
    """Return a column's distinct values, each by its normalised spelling (`arm_key`).

    The result is empty if there is no such column, or it has far too many values to be a trial's arms.
    """
    table = upload.table_with(column) if column else None
    names = arm_names(table.text(str(column))) if table else {}
    return {key: name for key, name in sorted(names.items()) if key} if len(names) <= 10 * MOST_ARMS else {}


def several_arms(upload: Upload) -> dict[str, str] | None:
    """Find a trial with three arms or more, and return {"treatment": its column}, or None if there is none.

    If an arm is named like a control, the dict has it as "control" too.
    """
    table = upload.targets or upload.features
    named = [
        column for column in hinted(table.columns, ARMS) if set(words(column)) <= {*ARMS, "trial", "group"}
    ]
    texts = [column for column in table.columns if table.look(column) == "text"]
    instance, item = upload.keys
    for column in dict.fromkeys([*named, *texts]):
        if column in item and upload.distinct(*instance, *item) == len(upload.longest):
            continue  # such as each week's five offers: items to choose from, not arms that people were drawn for
        if column in texts or "arm" in words(column):  # a number of treatments is no arm
            arms = arms_in(upload, column)
            controls = UNTREATED | NO_OFFER if upload.recur and treatments([column]) else UNTREATED
            if 2 < len(arms) <= MOST_ARMS and (column in named or arms.keys() & controls):
                control = usual_control(arms)
                return {"treatment": column} | ({} if control is None else {"control": arms[control]})
    return None


def offers_of(upload: Upload, benefits: Any) -> list[str]:
    """Return the offers' names, given the trial or the columns that hold their `benefits`.

    A trial gives its arms other than the control, and none while the control is unknown. Columns give the words in
    which they differ, such as sms and call for gain_sms and gain_call.
    """
    if isinstance(benefits, dict):
        arms = arms_in(upload, benefits.get("treatment"))
        control = arm_key(benefits["control"]) if "control" in benefits else usual_control(arms)
        return [] if control is None else [name for key, name in arms.items() if key != control]
    columns = [benefits] if isinstance(benefits, str) else list(benefits or ())
    parts = [column.replace("_", " ").split() for column in columns]
    own = [" ".join(word for word in one if not all(word in other for other in parts)) for one in parts]
    return own if all(own) else columns


def columns_by_offer(columns: Sequence[str], offers: Sequence[str]) -> dict[str, str]:
    """Map each offer to the first column whose header contains the offer's name. An offer with none is left out."""
    found = {
        offer: [one for one in columns if set(words(offer)) <= set(words(one))]
        for offer in offers
        if words(offer)
    }
    return {offer: named[0] for offer, named in found.items() if named}
