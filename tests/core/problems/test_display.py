"""What the pages are told about a template comes from what it declares, and never from its parameters' names."""

from typing import Annotated, get_args, get_type_hints

import pandas as pd
import pytest

from core.decisions.kinds.registry import KINDS, kind_of
from core.decisions.pictures.schedule import DRAWINGS
from core.evaluation.groups import groups_parameter, without_quotas
from core.problems.registry import TEMPLATES
from dflboard import Binding, Display, Parameter, PerGroup, Template

GRAPHS = ("route", "round_trip", "matching")
Text = Annotated[Binding, Parameter(text=True)]


class Undeclared(Template):
    predict: tuple[str, ...] = ("costs",)
    costs: Annotated[Binding, Parameter(predictable=True)]
    tails: Text = "from"
    heads: Text = "to"
    groups: Text = "region"
    quotas: dict[str, float] = {"north": 0.4}  # noqa: RUF012

    def build(self, setup):
        raise NotImplementedError


class ShowsGroups(Undeclared):
    display = Display(groups="groups")


class MarksQuotas(Undeclared):
    quotas: Annotated[dict[str, float], PerGroup("groups", quota=True)] = {"north": 0.4}  # noqa: RUF012


class Schedules(Undeclared):
    schedules = True


def test_a_template_that_declares_nothing_has_plain_choices_or_amounts():
    template = Undeclared()
    assert template.display == Display()
    assert (groups_parameter(template), without_quotas(template)) == (None, {})
    assert type(kind_of(template, [0, 1, 1])) is KINDS["choice"]
    assert type(kind_of(template, [0, 0.5, 1])) is KINDS["amount"]


def test_groups_are_declared_by_the_display_or_by_a_mark():
    assert groups_parameter(ShowsGroups()) == groups_parameter(MarksQuotas()) == "groups"
    assert groups_parameter(ShowsGroups(groups=None)) is None
    assert without_quotas(MarksQuotas()) == {"quotas": {}}


def test_a_schedule_that_asks_for_no_picture_gets_none():
    periods = pd.DataFrame({"period": ["a", "b"], "predicted_costs": [1.0, 2.0], "decision": [0, 1]})
    assert kind_of(Schedules(), periods["decision"]).picture(periods, "black") is None


def test_every_picture_that_a_display_can_ask_for_is_drawn():
    assert {"items", *GRAPHS, *DRAWINGS} == set(get_args(get_type_hints(Display)["picture"]))


@pytest.mark.parametrize("template", TEMPLATES.values())
def test_a_display_names_its_templates_own_parameters_and_a_known_kind(template):
    display = template.display
    assert {*display.ends, *display.totalled} <= set(template.parameters())
    assert len(display.ends) == (2 if display.picture in GRAPHS else 0)
    assert not display.kind or display.kind in KINDS
