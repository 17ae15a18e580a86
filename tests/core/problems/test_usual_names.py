"""Templates as they were written for release 0.1, with no `Display` and no `PerGroup`."""

from typing import Annotated

from pydantic import create_model

from core.evaluation.groups import group_rules, groups_parameter, without_quotas
from dflboard import Binding, Display, Parameter, PerGroup, Template

NUMBER = Annotated[Binding, Parameter()], None
TEXT = Annotated[Binding, Parameter(text=True)], None


class Plain(Template):
    predict: tuple[str, ...] = ("pay",)
    pay: Annotated[Binding, Parameter(predictable=True)]

    def build(self, setup):
        raise NotImplementedError


class Declared(Plain):
    display = Display(objective="Profit")


def template(base=Plain, **fields):
    return create_model("Old", __base__=base, **fields)


def test_edges_are_drawn_and_costs_are_totalled():
    route = template(tails=TEXT, heads=TEXT, costs=NUMBER)
    expected = Display("route", ends=("tails", "heads"), ranked=False, totalled=("costs",))
    assert route.display == route(tails="a", heads="b", costs="c").display == expected
    assert route().display == Display()
    matching = template(agents=TEXT, tasks=TEXT, sizes=TEXT)(agents="a", tasks="b", sizes="c")
    assert matching.display == Display("matching", ends=("agents", "tasks"))


def test_groups_are_served_with_or_without_quotas():
    assert groups_parameter(template(groups=TEXT)(groups="region")) == "groups"
    assert groups_parameter(template(groups=TEXT)()) is None
    fair = template(groups=TEXT, quotas=(dict[str, float], {}))(groups="region", quotas={"north": 0.4})
    assert group_rules(fair, quota=True) == {"quotas": {"north": 0.4}}
    assert without_quotas(fair) == {"quotas": {}}


def test_what_a_template_declares_comes_first():
    limits = Annotated[dict[str, float], PerGroup("groups")], {}
    own = template(Declared, tails=TEXT, heads=TEXT, groups=TEXT, quotas=limits)
    assert own.display == Display(objective="Profit")
    assert own.marked(PerGroup) == {"quotas": PerGroup("groups", quota=False)}
