import numpy as np
import pytest
from sklearn.covariance import LedoitWolf

from core.problems.portfolio import Portfolio, kernel
from core.problems.portfolio.problem import PortfolioProblem
from core.problems.template import Setup
from tests.core.problems.cases import batch
from tests.core.problems.cases.portfolio import market
from tests.core.problems.differences import relaxed_differences
from tests.refusals import refused


def learned(train, risk="covariance"):
    template = Portfolio(risk=risk)
    return template.build(Setup(learned=template.learn(train)))


def test_two_stocks_split_as_the_closed_form_says():
    # 0.3 z + 0.1 (1 - z) - z² - 3 (1 - z)² peaks at z = 6.2 / 8.
    truth = batch([2], per_instance={"risk_aversion": np.ones(1)}, returns=np.array([0.3, 0.1]))
    problem = PortfolioProblem(np.diag([1.0, 3.0]))
    decisions = problem.solve(truth)
    assert decisions.values == pytest.approx([0.775, 0.225])
    assert problem.outcome(decisions, truth).objective == pytest.approx([0.255 - 0.7525])


@pytest.mark.parametrize("most", [None, 0.1, 0.35])
@pytest.mark.parametrize(
    ("risk", "aversion"), [("correlation", 0.1), ("covariance", 1e-3), ("covariance", 500)]
)
@pytest.mark.parametrize(("days", "stocks"), [(100, 11), (20, 50)])
def test_the_kernel_leaves_no_trade_that_gains(days, stocks, risk, aversion, most):
    truth = market(np.random.default_rng(0), days, stocks, aversion, most)
    problem, returns = learned(truth, risk), truth["returns"].reshape(days, stocks)
    caps = (truth["most"] * truth["eligible"]).reshape(days, stocks) if most else np.ones((days, stocks))
    shares, proven = kernel.best_shares(returns, caps, problem.risk, truth["risk_aversion"], 0.0)
    gains = returns - 2 * aversion * shares @ problem.risk
    best_to_buy = np.where(shares < caps - 1e-12, gains, -np.inf).max(axis=1)
    best_to_sell = np.where(shares > 1e-12, gains, np.inf).min(axis=1)
    assert proven.all()
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-10)
    assert ((shares >= 0) & (shares <= caps)).all()
    assert (best_to_buy <= best_to_sell + 1e-10).all()


def test_a_singular_risk_goes_to_highs():
    truth = batch([3], per_instance={"risk_aversion": np.ones(1)}, returns=np.array([1.0, 0.0, -1.0]))
    assert PortfolioProblem(np.diag([1.0, 0.0, 0.0])).solve(truth).values == pytest.approx(
        [0.5, 0.5, 0], abs=1e-6
    )


def test_risk_is_the_shrunk_covariance_or_the_correlation():
    train = market(np.random.default_rng(1), 30, 4, 0.1)
    returns = train["returns"].reshape(30, 4)
    assert learned(train).risk == pytest.approx(LedoitWolf().fit(returns).covariance_)
    assert learned(train, "correlation").risk == pytest.approx(np.corrcoef(returns.T) + 0.1 * np.eye(4))


@pytest.mark.parametrize("risk", ["covariance", "correlation"])
@pytest.mark.parametrize("days", [1, 2, 9])
def test_cash_and_a_short_past_still_give_a_portfolio(risk, days):
    train = market(np.random.default_rng(2), days, 4, 50)
    train["returns"][::4] = 0.001
    assert learned(train, risk).solve(train).values.reshape(days, 4).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("risk", "smoothing", "most"), [("correlation", 0.0, None), ("covariance", 0.05, 0.4)]
)
def test_the_relaxation_has_the_gradient_of_its_value(risk, smoothing, most):
    rng = np.random.default_rng(3)
    truth = market(rng, 8, 6, 0.1, most)
    problem, predicted = learned(truth, risk), truth.changed(returns=rng.normal(0, 0.02, 48))
    gradient = problem.relax(predicted, truth, smoothing)[1]
    assert np.abs(gradient).max() > 0.01
    assert gradient == pytest.approx(
        relaxed_differences(problem, "returns", predicted, truth, smoothing), abs=1e-7
    )


def test_caps_that_cannot_hold_the_money_are_refused():
    truth = market(np.random.default_rng(4), 2, 4, 0.1, most=0.2).changed(eligible=np.ones(8))
    with refused("no_optimum", "'Monday'", "80.0%"):
        learned(truth).check(truth, ["Monday", "Tuesday"])
