"""A column bound to an indexed variable or row."""

import numpy as np
import pytest

from core.problems.custom.families import members
from core.problems.custom.reading import read_model
from core.study.file import parse_study
from core.tables import Files
from tests.core.problems import test_battery, test_shifts
from tests.core.studies import HISTORY, decided, prepared, run, sales
from tests.refusals import refused

LONG = {"instance": "day", "item": "hour"}
BAKERY = "min\n cost: a + 2 b + 3 c\nst\n need(pie): c >= 0\n need(bread): a >= 0\n need(cake): b >= 0\nend"


def battery_lp(hours=24):
    """1 MW, 2 MWh and an efficiency of 0.9. Its indices start at 1, and are written out of order."""
    order = sorted(range(1, hours + 1), key=str)
    rows = [f"trade({t}): net({t}) - sell({t}) + buy({t}) = 0" for t in order]
    rows += [f"power({t}): buy({t}) + sell({t}) <= 1" for t in order]
    rows += [
        f"flow({t}): held({t}) - 0.9 buy({t}) + sell({t}) {f'- held({t - 1})' * (t > 1)} = 0" for t in order
    ]
    bounds = [bound for t in order for bound in (f"net({t}) free", f"held({t}) <= 2")]
    return "\n".join(["max", "profit: 0 net(1)", "st", *rows, "bounds", *bounds, "end"])


def shifts_lp(starts, length, wage, serves=1):
    rows = [
        f"need({t}): " + " + ".join(f"{serves} from{s}" for s in starts if (t - s) % 24 < length) + " >= 0"
        for t in reversed(range(24))
    ]
    wages = " + ".join(f"{wage * length} from{s}" for s in starts)
    return "\n".join(["min", f"wages: {wages}", "st", *rows, "general", *(f"from{s}" for s in starts), "end"])


def own(model, features, data=LONG, methods=("pfl",), **keys):
    problem = {"template": "custom", "model": "m.lp", **keys}
    return prepared(problem, data=data, features=features, methods=methods, files={"m.lp": model})


def best(ready):
    return np.concatenate([task.best for task in ready.tasks()])


def test_a_battery_as_a_file_has_the_templates_best_profits():
    prices = test_battery.hourly().eval("price = abs(price)")  # below 0, the file would buy and sell at once
    ready = own(battery_lp(), prices, objective={"net": "price"})
    assert best(ready) == pytest.approx(best(prepared(test_battery.BATTERY, data=LONG, features=prices)))
    assert parse_study(ready.study.to_dict()) == ready.study
    assert ready.study.problem.instance_size(ready.dataset.files) == 24


@pytest.mark.parametrize("method", ["pfl", {"name": "saa", "scenarios": [5]}])
def test_shifts_as_a_file_decide_as_well_as_the_template(method):
    model, template = shifts_lp([0, 8, 16], 8, 10, 1.3), test_shifts.study([method], serves=1.3)
    ready = own(model, test_shifts.hourly(), methods=[method], rhs={"need": "calls"}, penalty=50)
    assert best(ready) == pytest.approx(best(template))
    assert run(ready).results[0].outcomes.achieved == pytest.approx(
        run(template).results[0].outcomes.achieved
    )
    assert parse_study(ready.study.to_dict()) == ready.study


@pytest.mark.parametrize("form", ["family", "column", "columns"])
def test_a_history_of_products_gives_the_rows_that_are_named_after_them(form):
    table, data = sales(), HISTORY
    by_day = table.pivot(index="date", columns="product", values="sold")
    rhs = {"family": {"need": "sold"}, "column": "sold", "columns": list(by_day)}[form]
    if form == "columns":
        table, data = by_day.reset_index(), {"instance": "date", "history": {}}
    ready = own(BAKERY, table, data, ["last"], predict="rhs", rhs=rhs, penalty=9)
    assert best(ready)[-5:] == pytest.approx(by_day.to_numpy()[-5:] @ [1, 2, 3])
    tomorrow = decided(ready, run(ready), table).table
    assert tomorrow["decision"].tolist() == by_day.iloc[-7].tolist()


@pytest.mark.parametrize("name", ["x({})", "x[{}]", "x_{}", "X{}", "x(h{})"])
def test_members_come_in_the_natural_order_of_their_indices(name):
    names = [name.format(index) for index in (10, 9, 0)]
    model = f"max\n obj: x_other(1) + {' + '.join(names)}\nst\n cap: {names[0]} <= 1\nend"
    found = members(read_model(Files(contents={"m.lp": model.encode()}), "m.lp"), "objective", "x")
    assert list(found.values()) == names[::-1]


@pytest.mark.parametrize(
    ("model", "keys", "refusal"),
    [
        (
            battery_lp(),
            {"objective": {"nett": "price"}},
            refused("unknown_name", "'nett'", "mean 'net'", file="m.lp", at=("problem", "objective")),
        ),
        (
            battery_lp(23),
            {"objective": {"net": "price"}},
            refused("mismatch", "'net'", "23 members", "24 items", at=("problem", "objective")),
        ),
        (
            battery_lp(),
            {"objective": {"net": "price", "buy": "load"}},
            refused("bad_option", at=("problem", "objective")),
        ),
        (battery_lp(), {"objective": {"net": 3}}, refused("bad_option", at=("problem", "objective"))),
        (
            BAKERY,
            {"rhs": {"need": "price"}, "penalty": 1},
            refused("mismatch", "'need'", "'0'", "'1'", at=("problem", "rhs")),
        ),
        (BAKERY, {"rhs": {"need": "price"}}, refused("missing_option", at=("problem",), keys=["penalty"])),
    ],
    ids=["name", "size", "two", "number", "indices", "penalty"],
)
def test_a_family_that_does_not_fit_is_refused(model, keys, refusal):
    with refusal:
        own(model, test_battery.hourly(), **keys)
