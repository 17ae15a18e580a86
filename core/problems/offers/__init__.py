"""Who gets which of several offers within one budget: a multiple-choice knapsack."""

import math
import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from core.problems.binding import Binding, Parameter, is_number
from core.problems.display import Display
from core.problems.offers.naming import columns_in_order, distinct_offers, entries_in_order
from core.problems.problem import Problem
from core.problems.side_constraints.fields import Eligible, GroupedTemplate, Groups, Quotas, Rest
from core.problems.side_constraints.limits import GroupRules
from core.problems.template import Setup, predicting

MOST_OFFERS = 30


def _numbers_or_columns(costs: Any) -> Any:
    if not isinstance(costs, dict) or not costs:
        raise ValueError("name each offer with its cost, such as { sms = 0.2, call = 3 }")
    if len(costs) > MOST_OFFERS:
        raise ValueError(f"there are {len(costs):,} offers, and at most {MOST_OFFERS} can be compared")
    for offer, cost in costs.items():
        if cost is None:
            raise ValueError(f"the offer '{offer}' has no cost. Give a number or a column")
        if not (isinstance(cost, str) or (is_number(cost) and cost >= 0)):
            raise ValueError(
                f"the cost of '{offer}' must be a column or a number of at least 0, not {reprlib.repr(cost)}"
            )
    return costs


class Offers(GroupedTemplate):
    name = "offers"
    title = "Choose who gets which offer"
    summary = (
        "Give each person at most one of several offers, such as a text message, a call or a visit, "
        "for the most benefit within one budget."
    )
    linear: ClassVar[bool] = True
    display = Display(kind="offer", totalled=("costs",), details={"spent": "Spent"}, sums_outcome=True)

    predict: tuple[str, ...] = predicting("benefits")
    benefits: Annotated[
        Binding,
        Parameter(
            predictable=True,
            several=True,
            per_offer=True,
            hints=("benefit", "uplift", "effect", "gain"),
        ),
        Field(
            title="Benefits",
            description="What each offer brings a person, compared with none: a trial, or a column per offer.",
        ),
    ]
    costs: Annotated[
        dict[str, int | float | str],
        BeforeValidator(_numbers_or_columns),
        AfterValidator(distinct_offers),
        Parameter(several=True, per_offer=True, least=0, hints=("cost", "minutes")),
        Field(
            title="Costs",
            description="Each offer with what it takes from the budget, as a number or a column, "
            'such as { sms = 0.2, visit = "travel_cost" }.',
        ),
    ]
    budget: Annotated[
        Binding,
        Parameter(per="instance", least=0, limit=True, hints=("budget",)),
        Field(title="Budget", description="The most that all the offers may cost together."),
    ]
    most: Annotated[
        dict[str, Annotated[int, Field(ge=0)]],
        AfterValidator(distinct_offers),
        Parameter(per="instance", several=True, per_offer=True, least=0, whole=True, limit=True),
    ] = Field(
        default_factory=dict,
        title="Most people per offer",
        description="How many people can get an offer, such as { visit = 10 }. "
        "It grows with a list, as the budget does.",
    )
    groups: Groups = None
    quotas: Quotas = Field(default_factory=dict)
    eligible: Eligible = None
    rest: Rest = None

    @property
    def offer_names(self) -> tuple[str, ...]:
        return tuple(self.costs or ())

    def alternatives(self, parameter: str) -> tuple[str, ...]:
        return self.offer_names if self.parameters()[parameter].per_offer else ()

    def bound_to(self, name: str) -> Any:
        bound, offers = getattr(self, name), self.offer_names
        if name == "benefits":
            return columns_in_order(bound, offers, name)
        if name in ("costs", "most"):
            return tuple(math.inf if one is None else one for one in entries_in_order(bound, offers, name))
        return bound

    def changed(self, setting: Mapping[str, Any]) -> Self:
        """Return a validated copy of this template, with the options in `setting` replaced.

        New `costs` are merged into the old, so the offers and their order stay. A policy predicts in that
        order.
        """
        if isinstance(costs := setting.get("costs"), dict):
            new = zip(self.costs.items(), entries_in_order(costs, self.offer_names, "costs"), strict=True)
            setting = {
                **setting,
                "costs": {offer: old if cost is None else cost for (offer, old), cost in new},
            }
        return super().changed(setting)

    def build(self, setup: Setup) -> Problem:
        from core.problems.offers.problem import OffersProblem

        return OffersProblem(self.offer_names, GroupRules.of({}, self.quotas))

    @model_validator(mode="after")
    def _check_offers(self) -> Self:
        for name in ("benefits", "most"):
            self.bound_to(name)
        return self
