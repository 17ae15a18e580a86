import numpy as np
import pandas as pd
import pytest

from app.tables.results import as_text, in_total, mean_table, worked_example
from core.evaluation.averages import over_seeds
from core.evaluation.metrics import REGRET, RELATIVE_REGRET
from core.evaluation.table import by_setting
from core.problems.display import Display


def results(*rows):
    frame = pd.DataFrame(rows, columns=["label", "setting", "scenarios", "status", "regret"])
    return frame.astype({"scenarios": "Int64", "regret": float}).assign(run=1)


def averages(*means):
    return over_seeds(results(*((f"m{mean}", "", None, "done", mean) for mean in means)), "regret")


def cells(frame):
    return by_setting(over_seeds(frame, "regret"), REGRET, title=str).to_numpy().tolist()


def test_seeds_are_summed_up_as_mean_and_sample_deviation():
    frame = results(*(("a", setting, None, "done", value) for setting in "xy" for value in (1, 2, 6)))
    assert cells(frame) == [["a", "3.00 ± 2.65", "3.00 ± 2.65"]]


def test_a_run_that_is_not_done_is_never_a_zero_and_is_missing_from_every_scenario_count():
    frame = results(
        ("a", "", None, "failed", np.nan),
        ("a", "", None, "running", np.nan),
        ("saa", "", 10, "done", 4),
        ("saa", "", 1, "done", 8),
        ("saa", "", None, "cancelled", np.nan),
    )
    assert cells(frame) == [
        ["a", "1 run failed, 1 run unfinished"],
        ["saa, 1 scenario", "8.00 (1 run cancelled)"],
        ["saa, 10 scenarios", "4.00 (1 run cancelled)"],
    ]


def test_details_are_means_over_the_seeds():
    left_over = over_seeds(results(("a", "", None, "done", 1), ("a", "", None, "done", 2)), "regret")
    assert as_text(mean_table({"left_over": left_over}), Display()).to_dict("records") == [
        {"Method": "a", "Left over": "1.50"}
    ]


@pytest.mark.parametrize(
    ("regret", "maximise", "said"),
    [
        (4.74, False, "So 474% means 5.74 times the best cost in the average decision."),
        (0.25, True, "So 25.0% means 75.0% of the best value in the average decision."),
        (1.5, True, "So 150% means a loss of 50.0% of the best value in the average decision."),
        (np.nan, True, ""),
    ],
)
def test_a_share_is_explained_with_a_figure_from_its_table(regret, maximise, said):
    assert worked_example(averages(regret / 2, regret), RELATIVE_REGRET, maximise) == said


def test_the_examples_method_is_also_given_in_total():
    # The second method earns 50 of 100 and 810 of 900: it is 30% short on average, and earns 860 of 1,000.
    relative, normalized = averages(0.2, 0.3), averages(0.2, 0.14)
    assert in_total(relative, normalized, True).endswith("it comes to 86.0% of the best value.")
