import json

import pytest
import tomli_w

from tests.db.cases import definition, offers

GRID = """
methods = ["pfl", "spo+", "pfy", "imle", "dbb", "sfge"]

[[problems]]
example = "grid"
vary = { degree = [1, 2, 4, 6], train = [100, 1000] }
draws = 5
"""


@pytest.mark.slow
def test_a_suite_with_a_study_of_ones_own_prints_what_compare_prints(dflboard, tmp_path):
    (tmp_path / "shop").mkdir()
    offers().to_csv(tmp_path / "shop" / "offers.csv", index=False)
    (tmp_path / "shop" / "study.toml").write_text(tomli_w.dumps(definition()))
    problems = [
        {"study": "shop/study.toml"},
        {"example": "cubic", "set": {"train": 10, "test": 10}, "draws": 2},
    ]
    (tmp_path / "suite.toml").write_text(tomli_w.dumps({"methods": ["pfl", "mle"], "problems": problems}))
    home = ("--home", tmp_path / "home")
    ran = dflboard("run", tmp_path / "suite.toml", "--json", "--workers", 1, *home)
    report = json.loads(ran.out)
    assert (ran.status, report["studies"], report["metric"]) == (0, [1, 2, 3], "normalized_regret")
    assert [(cell["problem"], cell["draws"]) for cell in report["cells"][::2]] == [
        ("Offers", 1),
        ("cubic", 2),
    ]
    assert json.loads(dflboard("compare", 1, 2, 3, "--json", *home).out) == report
    assert "over 2 draws of the data" in dflboard("compare", 2, 3, *home).out
    assert "There is no study 9" in dflboard("compare", 1, 9, *home).err


def test_an_example_takes_its_generators_settings(dflboard, tmp_path):
    assert dflboard("example", "grid", tmp_path / "a", "--set", "train=50", "--set", "test=20").status == 0
    assert len((tmp_path / "a" / "features.csv").read_text().splitlines()) == 1 + 50 + 10 + 20
    refused = dflboard("example", "grid", tmp_path / "b", "--set", "degre=2")
    assert (refused.status, (tmp_path / "b").exists()) == (2, False)
    assert "Did you mean 'degree'?" in refused.err


@pytest.mark.slow
def test_least_squares_is_level_at_degree_one_and_loses_to_spo_plus_at_six(dflboard, tmp_path):
    """The result of Elmachtoub and Grigas (2022), Figure 4."""
    (tmp_path / "suite.toml").write_text(GRID)
    cells = json.loads(dflboard("run", tmp_path / "suite.toml", "--json", "--home", tmp_path / "home").out)[
        "cells"
    ]
    ratios = {tuple(cell["setting"].values()): cell["ratio"] for cell in cells if cell["label"] == "spo+"}
    assert [ratios[1, 100], ratios[1, 1000]] == pytest.approx([1, 1], abs=0.05)
    assert max(ratios[6, 100], ratios[6, 1000]) < 0.85
