"""A recorded list as the Plan page words it: what to do, its rows, and the choices behind it."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

import pandas as pd

from app.tables.headings import under_own_names
from app.text import long_date
from core.decisions import headers
from core.errors import counted
from core.evaluation.formats import percent
from core.plans.follow_up import LEAST_KNOWN
from core.plans.lists import by_list, standing
from core.plans.outcomes import TREATMENTS
from core.plans.reading_back import RecordedList
from core.plans.record import Line
from core.plans.store import tracking_of
from core.plans.superseding import value_in_words
from core.study.schema import Study

Entry = tuple[
    str, int | None
]  # a list's key, with one of its versions, or with None for the list as it stands


def entries(versions: Sequence[Line]) -> dict[Entry, tuple[str, list[Line]]]:
    """Return the menu of a plan's recorded lists, newest first, as {(list's key, version): (title, versions to show)}.

    The version is None for the list as it stands, and a number for each of its superseded versions.
    """
    found: dict[Entry, tuple[str, list[Line]]] = {}
    for key, own in reversed(by_list(versions).items()):
        name, parts = own[-1].instance, standing(own)
        found[key, None] = name + " (withdrawn)" * parts[-1].withdrawn, parts
        for line in (line for line in reversed(own) if line not in parts):
            found[key, line.version] = f"{name}, version {line.version} ({standing_of(line)})", [line]
    return found


def standing_of(line: Line) -> str:
    return "withdrawn" if line.withdrawn else "replaced" if line.superseded else "in force"


def is_over(lines: Sequence[Line]) -> bool:
    """Whether a list needs no more action: it is superseded or withdrawn, or enough of its outcomes are known.

    `lines` summarise the versions that make up the list.
    """
    return bool(lines[-1].superseded) or all(line.known >= LEAST_KNOWN * line.rows for line in lines)


def days_ago(line: Line, today: date) -> int:
    """Return how many days ago a list's date was. 0 if it is still to come, or if the list has none."""
    return 0 if line.time is None else max((today - datetime.fromtimestamp(line.time, UTC).date()).days, 0)


def headline(listed: RecordedList, study: Study, *, is_due: bool) -> str:
    """Sum up a list in a few words: what to do or, if it is no longer due, what was decided."""
    line, chosen = listed.lines[-1], int((listed.table["decision"] != 0).sum())
    when = line.instance if line.time is None else long_date(datetime.fromtimestamp(line.time, UTC))
    if when.isdigit() and study.data.instance:  # "week 12", since a bare number reads as a count
        when = f"{study.data.instance[0]} {when}"
    if not listed.kind.yes_or_no:
        return f"{'Schedule' if study.problem.schedules else study.problem.display.decision} for {when}"
    if not (is_due and chosen):
        return f"{when}: {chosen:,} chosen"
    verb = "contact" if tracking_of(study).allows_holdout(study.problem) else "choose"
    return f"{when}: {verb} {'this one' if chosen == 1 else f'these {chosen:,}'}"


def rows_to_act_on(listed: RecordedList, study: Study) -> pd.DataFrame:
    """Return a list's table for whoever carries it out, under the user's own headers.

    For yes-or-no decisions it has only the chosen rows, and so nobody who is held out.
    """
    table = listed.table
    if not listed.kind.yes_or_no:
        return _for_people(table, study)
    table = table[table["decision"] != 0]
    if study.problem.display.ranked and (score := headers.predicted(study.problem.predict[0])) in table:
        table = table.sort_values(score, ascending=False, kind="stable")
    return _for_people(table.drop(columns="decision"), study)


def with_clock_times(rows: pd.DataFrame) -> pd.DataFrame:
    """Shorten a first column of time stamps to times of day, such as "02:00", if those still tell the rows apart."""
    first = rows.columns[0]
    times = rows[first].astype(str).str.extract(r"^\d{4}-\d\d-\d\dT(\d\d:\d\d)", expand=False)
    return rows.assign(**{first: times}) if times.notna().all() and times.is_unique else rows


def rows_held_out(listed: RecordedList, study: Study) -> pd.DataFrame:
    return _for_people(listed.table.loc[listed.table["holdout"] == 1, ["item"]], study)


def _for_people(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Return a list's table under the user's own headers, without the instance, holdout, baseline and predictions."""
    predicted = study.problem.predict
    hidden = ["instance", "holdout", "by_lot", "baseline", *map(headers.predicted, predicted)]
    titles = {
        headers.outcome(predicted[0]): "What happened",
        headers.outcome(TREATMENTS): "Contacts in that time",
    }
    return under_own_names(table.drop(columns=hidden, errors="ignore"), study, **titles)


def choices(listed: RecordedList) -> list[str]:
    """Return a phrase for each number and option that a list was decided with, such as "Budget: 300".

    A list that was recorded in several parts can have several values for one number.
    """
    fields, said = type(listed.kind.template).model_fields, []
    for line, numbers in zip(listed.lines, listed.numbers, strict=True):
        said += [f"{fields[name].title}: {value_in_words(value)}" for name, value in numbers.items()]
        if line.holdout:
            fate = "Given to others" if "pilot" in line.choices else "Held out"
            said.append(f"{fate} by lot: {percent(line.holdout, 0)}")
        if skipped := line.choices.get("skip"):
            said.append(f"Left out: {counted(skipped, 'item')}")
        if scenarios := line.choices.get("scenarios"):
            said.append(f"Scenarios: {scenarios:,}")
    return list(dict.fromkeys(said))
