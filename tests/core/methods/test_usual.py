import pytest

from core.examples import advertising, knapsack, set_cover
from core.methods.usual import usual_methods
from core.study.file import parse_study
from tests.core.methods.small_studies import ordering, picking


@pytest.mark.parametrize(
    ("contents", "labels"),
    [
        (picking()[0], ["pfl", "auto", "pfl, trees", "spo+", "sfge"]),
        (ordering()[0], ["simple", "pfl", "auto", "pfl, trees", "quantile", "sfge", "saa"]),
        (set_cover.EXAMPLE.study, ["pfl", "auto", "pfl, trees", "sfge", "saa", "margin"]),
        (knapsack.EXAMPLE.study, ["pfl", "auto", "pfl, trees", "sfge", "margin"]),
        (advertising.EXAMPLE.study, ["pfl", "auto", "pfl, trees", "sfge", "dfl"]),
    ],
)
def test_the_usual_methods_make_a_valid_study_with_the_baseline_first(contents, labels):
    situation = parse_study({**contents, "methods": ["pfl"]}).situation
    study = parse_study({**contents, "methods": usual_methods(situation)})
    assert [method.label for method in study.methods] == labels
    assert study.method("pfl, trees").predictor_name == "trees"
