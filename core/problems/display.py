"""How a template's decisions are shown. The pages read this, and so need no parameter's name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Display:
    """How the pages name and draw a template's decisions. Set it as the template's `display`.

    The defaults suit any template: decisions of 0 and 1 are shown as choices, and others as amounts.

    Attributes:
        picture: The chart to draw. "storage" needs the column `stored` from `Problem.by_period`, and "cover" `cover`.
        item: What a row of decisions is, such as "Shift". By default, the column that names the items.
        decision: What one item's number is, such as "Order".
        objective: Such as "Profit". By default "Benefit" where it is maximised, and otherwise "Cost".
        sums_outcome: The objective is the sum of the predicted numbers over what is chosen, so that gains are named
            after their column.
        amounts: Decisions are amounts, even when they all happen to be 0 or 1.
        ranked: Choices are listed by their prediction, and not in the file's order.
        ends: For a picture of a graph, the two parameters that name an edge's ends.
        total: The title of the amounts' sum. Leave it empty where that sum means nothing.
        total_below_zero: With this title, the negative amounts are added up apart.
        totalled: The parameters that are added up over what is decided, such as weights.
        details: Titles for the keys of `Problem.details`.
        shares: Those of the details that are shares, and so are not added up.
        levels: Those of the details that are levels, such as the units in stock. They are not added up either.
        service: The one of the `shares` that says how well demand was served. It gives a curve of service against cost.
        portion: The parameter that sets a list's length as a share of the items, where no limit does.
        groups: The parameter that names each item's group, for the table "Who is served". A `PerGroup` mark names
            it too.
        kind: A kind of decision from `core.decisions.kinds.registry`, such as "offer". By default it is "schedule" if
            the template `schedules`, and otherwise "choice" or "amount".

    Example:
        >>> from dflboard import Display
        >>> display = Display(item="Job", decision="Hours", objective="Pay", amounts=True)
        >>> display.objective_name(maximise=True)
        'Pay'
    """

    picture: Literal["items", "route", "round_trip", "matching", "storage", "cover"] = "items"
    item: str = ""
    decision: str = "Decision"
    objective: str = ""
    amounts: bool = False
    ranked: bool = True
    ends: tuple[str, ...] = ()
    total: str = "Total amount"
    total_below_zero: str = ""
    totalled: tuple[str, ...] = ()
    details: Mapping[str, str] = field(default_factory=dict)
    shares: tuple[str, ...] = ()
    groups: str = ""
    kind: str = ""
    sums_outcome: bool = False
    service: str = ""
    portion: str = ""
    levels: tuple[str, ...] = ()

    def objective_name(self, maximise: bool) -> str:
        return self.objective or ("Benefit" if maximise else "Cost")
