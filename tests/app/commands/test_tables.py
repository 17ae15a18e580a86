from app.commands.tables import print_report
from core.evaluation.contenders import Choice
from core.evaluation.metrics import BY_KEY
from core.evaluation.report import Report
from core.evaluation.results import METRICS
from core.evaluation.verdict import Verdict
from core.study.file import parse_study
from tests.core.evaluation.summaries import data_summary
from tests.core.studies import TOP_2


def result(run, label, scenarios=None, status="done", **metrics):
    described = {"run": run, "label": label, "scenarios": scenarios, "status": status, "setting": {}}
    return dict.fromkeys(METRICS) | described | {"details": {}} | metrics


def printed(capsys, results, headline="relative_regret", verdict=None, trial=False, **data):
    problem = TOP_2 | ({"benefits": {"treatment": "called", "outcome": "stayed"}} if trial else {})
    methods = [{"name": "pfl", "label": label} for label in {one["label"] for one in results}]
    study = parse_study({"data": {"features": "f"}, "problem": problem, "methods": methods})
    unclear = Verdict({}, "pfl", None, [], None, "It is unclear.", [], **verdict or {})
    print_report(
        1,
        Report(
            study, data_summary(**data), [], results, [BY_KEY[headline]], [unclear], [None], [], False, {}
        ),
    )
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_cells_are_means_and_deviations_over_the_seeds_that_finished(capsys):
    results = [
        result(1, "saa", 5, relative_regret=0.1, infeasibility=0.5, details={"waste": 1_000}),
        result(2, "saa", 5, relative_regret=0.3, infeasibility=0.5, details={"waste": 2_000}),
        result(3, "saa", status="failed"),
    ]
    lines = printed(capsys, results, corrects=True)
    assert "saa, 5 scenarios 0.2 ± 0.14 (1 failed)" in lines
    assert "saa, 5 scenarios 0.5 (1 failed)" in lines
    assert "saa, 5 scenarios - - 0.2 - - 1,500 1 2 3" in lines


def test_the_reports_headline_comes_first(capsys):
    lines = printed(capsys, [result(1, "pfl", regret=14.5, zero_optimum=8)], "regret")
    assert {"Regret (less is better)", "Most accurate forecast (PFL) 14.5"} <= set(lines)


def test_a_trial_shows_gain_and_no_regret(capsys):
    lines = printed(
        capsys, [result(1, "pfl", gain=12.5, regret=9.0, relative_regret=0.9)], "gain", trial=True
    )
    assert "Most accurate forecast (PFL) 12.5" in lines
    assert "regret" not in " ".join(lines).lower()


def test_a_long_label_costs_no_digits_and_cannot_command_the_terminal(capsys):
    lines = printed(capsys, [result(1, "\x1b[2J" + "x" * 76, relative_regret=0.12345)])
    assert "\N{REPLACEMENT CHARACTER}[2J" + "x" * 76 + " 0.1235" in lines


def test_the_hint_offers_the_run_to_decide_with(capsys):
    verdict = {"advice": "Decide with “saa”.", "decide_with": Choice("saa", 5, 7)}
    assert printed(capsys, [result(7, "saa", 5, relative_regret=0.1)], verdict=verdict)[-2:] == [
        "Decide with “saa”.",
        "To decide with it: dflboard decide 7 FEATURES --scenarios 5",
    ]


def test_the_legend_explains_only_the_columns_that_are_shown(capsys):
    def explained(trial):
        lines = printed(capsys, [result(1, "pfl", gain=1.0)], "gain", trial=trial)
        return {line.partition(": ")[0] for line in lines} & {"regret", "decision quality", "MSE"}

    assert (explained(False), explained(True)) == ({"regret", "decision quality", "MSE"}, {"MSE"})
