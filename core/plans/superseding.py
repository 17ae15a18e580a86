"""The refusals and warnings for new decisions that would replace or repeat a recorded list."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from core.errors import InputError, Notice, counted, listing
from core.plans.ledger import LedgerEntry, shared_rows
from core.plans.naming import is_open
from core.plans.record import Line
from core.plans.tracking.tracking import Tracking

_OWN_LABEL = " If this is a new list, give it a label of its own."


class ListInUseError(InputError):
    """Raised when new decisions would replace a recorded list that has a holdout, outcomes or a name."""

    code = "in_use"


def refuse_lists_in_use(entries: Sequence[LedgerEntry], *, takes_label: bool) -> None:
    """Refuse to supersede a list that has a holdout, outcomes or a name, since somebody relies on it."""
    lines = (old.line for entry in entries for old in entry.superseded)
    if in_use := [line for line in lines if line.holdout or line.known or line.labelled]:
        raise ListInUseError(
            f"These decisions would supersede {_recorded(in_use)} Nothing was recorded. "
            "To supersede it, add --replace, or replace=1 in the API." + _OWN_LABEL * takes_label
        )


def notices(
    entries: Sequence[LedgerEntry], run: int, now: datetime, *, takes_label: bool, tracking: Tracking
) -> Iterator[Notice]:
    """Warn where decisions supersede a list, or repeat one from earlier. `run` is the one that the plan uses now."""
    if pairs := [(old, entry.record) for entry in entries for old in entry.superseded]:
        said = f"These decisions supersede {_recorded([old.line for old, _ in pairs])} The earlier version is kept."
        if dropped := sum(old.line.rows - shared_rows(old, new) for old, new in pairs):
            said += f" This one leaves out {dropped:,} of its rows."
        if any(old.line.known for old, _ in pairs):
            said += f" {tracking.superseded_outcomes}"
        yield Notice("decided_again", said + _OWN_LABEL * takes_label)

    repeats = [entry.record.line for entry in entries if entry.is_repeat]
    if earlier := [line for line in repeats if line.run != run]:
        advice = f" Run {run} decides them only if you ask for that, as with --anew."
    elif earlier := [
        line for line in repeats if takes_label and not line.labelled and not is_open(line, now)
    ]:
        advice = _OWN_LABEL
    if earlier:
        yield Notice("already_recorded", f"These rows get the decisions of {_recorded(earlier)}{advice}")


def choices_in_words(choices: Mapping[str, Any], holdout: float) -> list[str]:
    """Word each choice that a list was decided with, such as "budget = 300"."""
    said = [
        f"{counted(value, 'item')} left out" if key == "skip" else f"{key} = {value_in_words(value)}"
        for key, value in choices.items()
    ]
    return [*said, f"a holdout of {100 * holdout:.4g}%"] if holdout and "pilot" not in choices else said


def when(time: str) -> str:
    return f"{datetime.fromisoformat(time):%Y-%m-%d %H:%M} UTC"


def _recorded(lines: Sequence[Line]) -> str:
    """Word the first of these lists, with when and how it was recorded, and name the others.

    For example: "the list 'May', recorded at 2025-05-01 09:00 UTC by run 3 (40 rows)." It ends a sentence.
    """
    first = lines[0]
    facts = [counted(first.rows, "row"), *choices_in_words(first.choices, first.holdout)]
    facts += [counted(first.known, "outcome")] * bool(first.known)
    said = f"the list '{first.instance}', recorded at {when(first.decided)} by run {first.run} ({', '.join(facts)})"
    others = dict.fromkeys(line.instance for line in lines if line.key != first.key)
    return f"{said}, and {listing(others, 3)}." if others else f"{said}."


def value_in_words(value: Any) -> str:
    if isinstance(value, Mapping):
        return " and ".join(f"{value_in_words(one)} for {group}" for group, one in value.items()) or "none"
    return f"{value:.10g}" if isinstance(value, float) else str(value)
