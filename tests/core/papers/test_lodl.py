import pytest

from app.reproduction import members_of
from core.papers.lodl import PAPER
from core.papers.paper import Record


def records(quality, quick=False):
    """As if every run had finished, with the decision quality that `quality(method, seed)` gives."""
    for name, member in members_of(PAPER, quick).items():
        (seed,) = member.study.seeds
        for method in member.study.methods:
            value = quality(method, seed)
            metrics = {"decision_quality": value, "gaussian_error": value, "empirical_error": 1 - value}
            yield Record(member.origin.problem, name, method.label, seed, {}, None, metrics)


def cell(cells, table, label, problem="advertising", **setting):
    key = table, label, problem, setting
    return next(one for one in cells if (one.table, one.label, one.problem, one.setting) == key)


@pytest.mark.parametrize("quick", [False, True])
def test_a_finished_run_fills_every_cell(quick):
    cells = PAPER.cells(list(records(lambda method, seed: 0.5, quick)))
    assert [one for one in cells if one.value is None] == []
    assert not any("correlations" in sentence for sentence in PAPER.findings(cells))


def test_an_ablations_cell_comes_from_the_runs_with_its_options():
    def quality(method, seed):
        if getattr(method, "family", None) != "quadratic":
            return 0
        return method.samples + {"one": 0.1, "two": 0.2, "all": 0.3, "model": 0.4}[method.sampler]

    cells = PAPER.cells(list(records(quality)))
    expected = [
        (cell(cells, "1", "quadratic"), 5_000.3, 0.931),
        (cell(cells, "2a", "quadratic", sampler="two"), 500.2, 0.877),
        (cell(cells, "2a", "quadratic", sampler="model"), 500.4, None),
        (cell(cells, "2b", "quadratic", samples=50), 50.3, 0.677),
        (cell(cells, "2b", "quadratic", samples=5_000), 5_000.3, 0.931),
        (cell(cells, "3", "quadratic"), 500.3, 0.0096),
    ]
    for found, ours, theirs in expected:
        assert (found.value, found.published) == (pytest.approx(ours), theirs)


def test_the_findings_pair_by_data_set_and_give_both_orders():
    def quality(method, seed):
        lead = {"quadratic": 0.02, "dfl": 0.2 * (seed - 2) + 0.01}.get(method.label, 0)
        return 0.1 * seed + lead

    found = PAPER.findings(PAPER.cells(list(records(quality))))
    order, ahead = (sentence for sentence in found if sentence.startswith("On advertising"))
    assert "our order is quadratic > dfl > pfl = nn" in order
    assert "The talk's is quadratic > directed_quadratic > dfl > nn" in order
    assert ahead.endswith("standard errors: quadratic (by 0.020, standard error 0.000).")


def test_the_columns_of_an_ablation_come_from_the_same_data_sets():
    cells = PAPER.cells(list(records(lambda method, seed: seed)))
    few, many = (cell(cells, "2b", "nn", samples=samples) for samples in (50, 5_000))
    assert few.value == many.value < cell(cells, "1", "nn").value
