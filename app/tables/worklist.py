"""Decisions for new rows as the Decide page lists, counts and draws them."""

import numpy as np
import pandas as pd

from app.charts.orders import FORECAST, HISTORY
from app.tables.headings import readable, under_own_names
from app.text import long_date
from core.data.layouts.registry import layout_of
from core.decisions import headers
from core.decisions.columns import beside
from core.decisions.kinds.kind import Kind
from core.decisions.table import DecisionTable
from core.errors import counted
from core.evaluation.formats import MISSING, number, percent
from core.problems.template import Template
from core.study.schema import Study

RANGE_TITLES = dict(zip(headers.RANGE, ("Forecast", "Low", "High"), strict=True))


def in_order(decided: DecisionTable, chosen_only: bool) -> pd.Index:
    """Return the row labels of the decisions in the order to list them. `chosen_only` drops those with a decision of 0.

    Yes-or-no decisions go by instance, then the chosen first, then by rank. Others keep their order.
    """
    table = decided.table
    if decided.kind.yes_or_no:
        rank = decided.ranks.get("rank", table.index)
        table = table.iloc[np.lexsort((rank, -table["decision"], pd.factorize(table["instance"])[0]))]
    return table.index[table["decision"] != 0] if chosen_only else table.index


def listing(
    decided: DecisionTable, study: Study, rows: pd.Index, for_screen: bool = False, for_excel: bool = False
) -> pd.DataFrame:
    """Return these rows of the decisions as a table for people, under the user's own headers.

    It shows who it is, what to do and why, with the file's other columns as text. `for_excel` keeps their numbers as
    numbers, and `for_screen` rounds the computed ones.
    """
    origin, made = decided.origin, _computed(decided, study, rows)
    titles = {"from_cut": "From the cut"} | RANGE_TITLES
    if decided.numbered:
        key = "instance" if layout_of(study.data).items_in_columns else "item"  # what a row of the file is
        made[key], titles[key] = origin.lines[rows], "Row"
    made = (readable if for_screen else under_own_names)(made, study, **titles)
    keys = int(made.columns.isin([study.problem.display.decision, "decision"]).argmax())
    copied = origin.typed_columns if for_excel else origin.columns
    contacts = copied(origin.unused).loc[rows]
    inputs = copied([name for name in origin.others if name not in origin.unused]).loc[rows]
    return beside(made.iloc[:, :keys], contacts, made.iloc[:, keys:], inputs)


def _computed(decided: DecisionTable, study: Study, rows: pd.Index) -> pd.DataFrame:
    """Return the columns of a listing that are not copied from the file, such as decisions and reasons."""
    template, known = study.problem, decided.known
    shown = [
        name
        for name in known.columns[known.nunique() > 1]
        if not decided.origin.holds(template.bound_columns(name))
    ]
    reasons = decided.reasons.of(rows) if decided.reasons.exist else pd.DataFrame(index=rows)
    made = beside(
        decisions_with_ranges(decided).loc[rows], decided.ranks.loc[rows], reasons, known.loc[rows, shown]
    )
    if study.data.cohort_size:  # the whole file is one list
        made = made.drop(columns="instance")
    first = made.filter(regex="^(instance|item|key_.*)$").columns.insert(0, "rank")
    last = decided.kind.minor_columns
    return made.filter([*first, *made.columns.drop([*first, *last], errors="ignore"), *last])


def decisions_with_ranges(decided: DecisionTable) -> pd.DataFrame:
    """Return the table of decisions with the method's prediction replaced by a forecast and its low and high ends.

    Those are rounded to about three digits. The table is unchanged if there are no such ranges for its rows.
    """
    if decided.prediction is None or not decided.ranges.fit_decisions:
        return decided.table
    ranges = decided.ranges.of_decisions
    scale = 10 ** np.maximum(
        2 - np.floor(np.log10(ranges.abs().where(ranges != 0, 1))), 0
    )  # for three digits
    place = list(decided.table).index(decided.prediction.name)
    return beside(
        decided.table.iloc[:, :place], (ranges * scale).round() / scale, decided.table.iloc[:, place + 1 :]
    )


def item_labels(decided: DecisionTable, most: int) -> dict[str, str]:
    """Return a label for each of the list's first `most` items, by the item's name.

    A label adds the file's first unused column, which is often the person's name.
    """
    origin, items = decided.origin, decided.table["item"]
    rows = in_order(decided, False)[:most]
    labels = "Row " + pd.Series(origin.lines).astype(str) if decided.numbered else items
    for _, cells in origin.columns(origin.unused[:1]).items():
        labels = labels + " · " + cells
    return dict(zip(items[rows], labels[rows], strict=True))


def first_date(decided: DecisionTable) -> pd.Timestamp | None:
    """Return the first date that is decided, or None if the rows are no history."""
    return None if decided.past is None else decided.past["date"][decided.past["value"].isna()].min()


def totals(decided: DecisionTable, template: Template) -> dict[str, str]:
    """Return the figures to show above the decisions, as text by title, such as their date and total cost."""
    table = decided.table
    figures = {"For": long_date(start)} if (start := first_date(decided)) else {}
    if (instances := table["instance"].nunique()) > 1:
        figures["Separate decisions"] = f"{instances:,}"
    figures |= decided.kind.totals(table)
    if decided.periods is not None and (expected := decided.ranges.expected) is not None:
        figures[f"Expected {decided.ranges.objective.lower()}"] = number(expected, trailing_zeros=False)
    if "holdout" in table:
        figures["Held out"] = f"{table['holdout'].sum():,}"
    for name in decided.known.columns.intersection(list(template.display.totalled)):
        title = bound if isinstance(bound := getattr(template, name), str) else name
        figures[f"Total {title}"] = number(decided.known[name] @ table["decision"], trailing_zeros=False)
    return figures


def group_table(groups: pd.DataFrame, kind: Kind) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Group": groups["group"],
            "Share of everyone": groups["population"].map(percent),
            "Share of the list": groups["served"].map(percent),
            "Minimum share": groups["quota"].map(percent),
            **{f"To get {name}": shares.map(percent) for name, shares in kind.mix(groups).items()},
        }
    ).loc[:, lambda table: (table != MISSING).any()]


def quota_effect(decided: DecisionTable, free: DecisionTable) -> str:
    """Return a sentence on how many places the quotas change and what they cost. `free` is decided without them."""
    limited, unlimited = (one.table[decided.kind.main_column] for one in (decided, free))
    if limited.equals(unlimited):
        return "The minimum shares cost nothing here: the best list meets them anyway."
    moved = int(decided.table["decision"] @ (limited != unlimited))
    kept, total = (_predicted_total(one) for one in (decided, free))
    share = percent(max(total - kept, 0.0) / total) if total > 0 else MISSING
    places = counted(moved, "place")
    return f"The minimum shares change {places} on the list, and cost {share} of its predicted benefit."


def _predicted_total(decided: DecisionTable) -> float:
    return 0.0 if decided.prediction is None else float(decided.prediction @ decided.table["decision"])


def history_points(decided: DecisionTable) -> pd.DataFrame | None:
    """Return the points for a chart of each item's history, forecast and order.

    The columns are item, date, kind, value, low and high. It is None unless each decision continues an item's
    history.
    """
    if decided.past is None or not decided.ranges.fit_decisions:
        return None
    known = decided.past["value"].notna()
    ahead = decided.past[~known]
    if (listed := ahead["item"].isin(decided.table["item"])).any():  # others were left out
        ahead = ahead[listed]
    ahead = ahead.reset_index(drop=True)
    if len(ahead) != len(decided.table):
        return None
    forecast, low, high = (decided.ranges.of_decisions[name] for name in headers.RANGE)
    kinds = [
        decided.past[known].assign(kind=HISTORY),
        ahead.assign(kind=FORECAST, value=forecast, low=low, high=high),
    ]
    if not decided.kind.yes_or_no:
        kinds.append(
            ahead.assign(kind=decided.kind.template.display.decision, value=decided.table["decision"])
        )
    points = pd.concat(kinds)
    points = points[points["item"].isin(ahead["item"])]
    return points.assign(date=points["date"].dt.strftime("%Y-%m-%dT%H:%M:%SZ"))
