"""Ranks and ratios, against SciPy and against simulations in which the truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.claims import DESIGNS, claim_rate
from core.board.board import Board
from core.board.tables import conclusion
from tests.core.board.boards import board_of, by_label, measured
from tests.refusals import refused


def one_draw_each(table):
    return board_of({f"problem {row}": [own] for row, own in enumerate(table)})


def test_without_gaps_the_ranks_ratios_and_intervals_are_the_textbook_ones():
    table = np.random.default_rng(0).integers(1, 6, (12, 4))  # with ties
    found = by_label(one_draw_each(table))
    ranks = stats.rankdata(table, axis=1).mean(axis=0)
    assert [found[label].mean_rank for label in "abcd"] == pytest.approx(ranks)
    logs = np.log(table[:, 1] / table[:, 0])
    interval = stats.ttest_1samp(logs, 0).confidence_interval(1 - 0.025 / 3)
    assert (found["b"].ratio, found["b"].low, found["b"].high) == pytest.approx(
        np.exp([logs.mean(), *interval])
    )


def test_a_row_counts_once_however_many_draws_it_has():
    found = by_label(board_of({"many": [[2, 1], [4, 1], [6, 1]], "one": [[1, 9]]}))["b"]
    assert (found.mean_rank, found.ratio) == pytest.approx((1.5, (9 / 4) ** 0.5))


@pytest.mark.parametrize(("wins", "proven"), [(6, False), (7, True)])
def test_an_order_is_proven_once_the_sign_test_passes_its_half_of_the_error_rate(wins, proven):
    assert (stats.binomtest(wins, wins).pvalue <= 0.025) == proven
    assert by_label(one_draw_each([[2, 1]] * wins))["b"].ahead_of == ["a"] * proven


def test_settings_on_the_same_data_are_no_further_evidence():
    pairs = (("a", 2), ("b", 1))
    board = Board.of([measured("p", "same", *pair, k=k) for k in range(30) for pair in pairs])
    assert (board.ranking[0].ahead_of, board.ranking[0].low, board.samples) == ([], None, 1)


def test_a_gap_does_not_flatter_the_methods_that_ran_there():
    """The order is always c, b, a. Ranks within each row would give b a mean of 1.1, and a one of 2.1."""
    board = one_draw_each([[3, 2, 1], *[[3, 2, "not applicable"]] * 9])
    assert [(one.label, one.mean_rank) for one in board.ranking] == [
        ("c", 1),
        ("b", pytest.approx(2)),
        ("a", pytest.approx(3)),
    ]


def test_a_lead_that_comes_from_a_gap_alone_is_said_to_be_none():
    board = one_draw_each([[2, 1, 1], [1, 2, "not applicable"]])
    assert "“c” ranks first" in conclusion(board)
    assert "Where both ran, though, “c” is no better than “b”." in conclusion(board)


outcome = st.sampled_from([0, 1, 2, 3, "failed"])


@given(st.lists(st.lists(outcome, min_size=3, max_size=3), min_size=2, max_size=5), st.integers(0, 2))
def test_a_failure_never_improves_a_rank(table, method):
    before = by_label(one_draw_each(table))["abc"[method]].mean_rank
    table[0][method] = "failed"
    after = by_label(one_draw_each(table))["abc"[method]]
    assert after.mean_rank >= before - 1e-12
    assert after.low is None


def test_a_regret_of_zero_counts_as_a_hundredth():
    assert by_label(one_draw_each([[5, 0], [0, 0]]))["b"].ratio == pytest.approx(0.1)


def test_studies_with_no_method_in_common_are_refused():
    with refused("mismatch", "'second' has none of 'a'"):
        Board.of([measured("first", "1", "a", 1), measured("second", "2", "b", 1)])


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.name)
def test_equal_methods_are_rarely_told_apart(design):
    assert claim_rate(design, boards=1_000) <= 0.065


@pytest.mark.slow
def test_a_real_difference_is_found_and_none_is_made_up():
    assert claim_rate(DESIGNS[0], boards=20, lead=0.3) > 0.9
    assert claim_rate(DESIGNS[0], boards=60) <= 0.1
