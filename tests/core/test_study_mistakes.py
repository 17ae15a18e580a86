"""Ordinary slips in a study, which once passed in silence or got a message about something else."""

import pytest

from core.errors import Key
from core.study.file import read_study
from core.tables import Dialect, Files
from dflboard import InputError, run_study
from tests.core.studies import HISTORY, KNAPSACK, LONG, ORDERS, TOP_2, long_table, prepared, sales
from tests.refusals import refused

FILE = 'methods = ["pfl"]\n[data]\nfeatures = "f.csv"\n[problem]\ntemplate = "top_k"\nk = 2\n'
ROUTE = {
    "template": "shortest_path",
    "costs": ["i0", "i1", "i2"],
    "tails": "from",
    "heads": "to",
    "source": "home",
    "sink": "work",
}


def codes(ready):
    return [notice.code for notice in ready.warnings]


def wide():
    return long_table(items=3).pivot(index="day", columns="item", values="value").assign(x=range(60))


def route(second):
    return prepared(
        ROUTE, features=wide(), items=f"edge,from,to\ni0,home,mill\ni1,{second},work\ni2,home,work\n"
    )


@pytest.mark.parametrize(("plain", "saved"), [("\n", "\r"), (" ", "\xa0")])
def test_a_pasted_study_file_is_the_same_study(plain, saved):
    assert read_study(FILE.replace(plain, saved).encode()) == read_study(FILE.encode())


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("k = 2", "k = 2,000", "in 'k = 2,000'. Write a number with a decimal point"),
        ("k = 2", "k = 2\nk = 3", "in 'k = 3'. It is given twice"),
        ('"top_k"', "“top_k”", "in 'template = “top_k”'. A study file is TOML"),
        ("k = 2\n", "k = [", "end of document"),
        ("[problem]\n", "", "[data]: 'template' belongs under [problem]."),
        ("[data]\n", "", "'features' belongs under [data]."),
        ("[problem]", 'missing = "zero"\n[problem]', "'missing' belongs inside 'history' in [data]."),
        ("[problem]", "seeds = 2\n[problem]", "[data]: 'seeds' belongs at the top"),
        ("k = 2", "k = 2\nbenefits = { bread = 2 }", "benefits: for a number per item, name a column"),
    ],
)
def test_a_slip_in_the_file_is_named(right, wrong, message):
    with pytest.raises(InputError) as refusal:
        read_study(FILE.replace(right, wrong).encode())
    assert message in str(refusal.value)


def test_a_number_in_quotes_is_explained():
    with refused("bad_option", "'2,000'", at=("problem", "capacity")):
        prepared(KNAPSACK | {"capacity": "2,000"}, features=long_table(), data=LONG)


def test_a_mistyped_category_is_refused():
    with refused("missing_column", "'wieght'", "mean 'weight'", at=("data", "categories")):
        prepared(TOP_2, features=long_table(), data=LONG | {"categories": "wieght"})


def test_a_key_for_each_file_may_have_the_folder_and_must_name_a_file():
    assert Dialect(header_row={"data/a.csv": 3}).header_row_of("a.csv") == 3
    with refused("unknown_name", "'feature.csv'", "mean 'features.csv'", at=("data", "header_row")):
        prepared(TOP_2, features=long_table(), data=LONG | {"header_row": {"feature.csv": 1}})


def test_paths_as_people_write_them(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.csv").write_bytes(b"x")
    files = Files(tmp_path / "elsewhere")
    assert files.read("~/a.csv") == b"x"
    for name, refusal in (
        ("data\trial.csv", refused("missing_file", "backslash")),
        ("https://example.invalid/a.csv", refused("missing_file", "an address")),
    ):
        with refusal:
            files.read(name)


@pytest.mark.parametrize("typed", ["bread.", "bréad", "\uff42read"])
def test_a_name_that_is_nearly_another(typed):
    table = sales()
    table.loc[0, "product"] = typed
    with refused("suspect_value", f"'bread' and '{typed}'", row=2, column="product"):
        prepared(ORDERS, features=table, data=HISTORY)
    side_by_side = sales(items=("bread", typed))
    assert codes(prepared(ORDERS, features=side_by_side, data=HISTORY)) == ["similar_names"]
    table = long_table()
    table.loc[0, "kind"] = typed.replace("read", "lue").replace("réad", "lué")
    assert codes(prepared(TOP_2, features=table, data=LONG)) == ["similar_names"]


def test_a_total_as_an_input_gets_a_warning():
    table = wide().assign(all=lambda frame: frame["i0"] + frame["i1"] + frame["i2"])
    assert codes(prepared(TOP_2 | {"benefits": ["i0", "i1", "i2"]}, features=table)) == ["leak"]


def test_a_dead_end_gets_a_warning_and_a_mistyped_or_blank_node_is_refused():
    assert codes(route("Mill")) == []
    assert codes(route("harbour")) == ["dead_end"]
    edges = "edge,from,to\ni0,home,mill\ni1,mill,work\ni2,home,{}\n"
    assert codes(prepared(ROUTE, features=wide(), items=edges.format("mill 2"))) == ["dead_end"]
    with refused("suspect_value", "'mil", "mean 'mill'"):
        prepared(ROUTE, features=wide(), items=edges.format("mil"))
    with refused("suspect_value", "'mil", "mean 'mil"):
        route("mil")
    with refused("blank_value", "'tails'", row=3, column="from"):
        route("")


def test_a_lead_beyond_the_file_is_explained():
    with refused("too_little_data", "120", keys=[Key("lead", 168)]):
        prepared(ORDERS, features=sales(), data=HISTORY | {"history": {"lead": 168}})


def test_python_arguments_of_the_wrong_kind_are_input_errors():
    findings = run_study({"data": HISTORY, "problem": ORDERS, "methods": ["last"]}, features=sales())
    for call in (
        lambda: run_study(sales()),
        lambda: run_study({"data": "sales.csv"}),
        lambda: findings.decide(1, sales(), next="one"),
        lambda: findings.decide(1, sales(), next=1.5),
    ):
        with pytest.raises(InputError):
            call()


@pytest.mark.parametrize(
    ("problem", "warned"), [(KNAPSACK, True), (TOP_2 | {"at_most": True}, True), (TOP_2, False)]
)
def test_costs_given_as_negative_benefits_are_pointed_out_where_nothing_is_then_chosen(problem, warned):
    table = long_table()
    ready = prepared(problem, features=table.assign(value=-table["value"].abs()), data=LONG)
    assert ("nothing_to_gain" in codes(ready)) == warned


def test_names_among_the_inputs_are_warned_of():
    table = long_table()
    table = table.assign(name=[f"Person {number}" for number in range(len(table))])
    (warning,) = prepared(TOP_2, features=table, data=LONG | {"inputs": ["x", "kind", "name"]}).warnings
    assert warning.code == "identifying_input"
    assert "in 'name', as" in warning.message
