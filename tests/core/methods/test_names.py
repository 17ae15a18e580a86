import pytest

from core.methods.names import method_names
from core.methods.registry import METHODS


def names(*tables):
    methods = [METHODS[name].model_validate({"label": label} | options) for name, label, options in tables]
    return list(method_names(methods).values())


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (("pfl", "pfl", {}), "Most accurate forecast (PFL)"),
        (("pfl", "pfl, trees", {"predictor": "trees"}), "Most accurate forecast (PFL), with boosted trees"),
        (("spo+", "spo+ 2", {}), "Learning from costly mistakes (SPO+)"),
        (("margin", "margin", {}), "Forecast plus a safety margin"),
        (("last", "last", {}), "The same as last time"),
        (("pfl", "pfl 2024", {}), "pfl 2024"),
        (("pfl", "Our pfl of 2024", {"predictor": "trees"}), "Our pfl of 2024"),
    ],
)
def test_a_method_has_its_plain_title_unless_the_user_chose_a_label(table, expected):
    assert names(table) == [expected]


def test_versions_show_the_option_that_differs():
    assert names(("rule", "rule", {"column": "age"}), ("rule", "rule 2", {"column": "km/h"})) == [
        "Today's rule, column: age",
        "Today's rule, column: km/h",
    ]
    small, large = ({"predictor": {"name": "trees", "leaves": leaves}} for leaves in (4, 30))
    assert names(("pfl", "pfl", {}), ("pfl", "pfl 2", small), ("pfl", "pfl 3", large)) == [
        "Most accurate forecast (PFL)",
        "Most accurate forecast (PFL), with boosted trees, leaves per tree: 4",
        "Most accurate forecast (PFL), with boosted trees, leaves per tree: 30",
    ]


def test_versions_that_read_a_stored_file_show_its_name_without_its_folder():
    first, second = ({"predictions": f"3fa9/{name}"} for name in ("a.csv", "b.csv"))
    assert names(("external", "external", first), ("external", "external 2", second)) == [
        "Your own predictions, predictions: a.csv",
        "Your own predictions, predictions: b.csv",
    ]


def test_identical_versions_still_have_distinct_names():
    assert names(("last", "last", {}), ("last", "last 2", {})) == [
        "The same as last time [last]",
        "The same as last time [last 2]",
    ]
