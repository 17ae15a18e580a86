import numpy as np
import pytest

from core.examples import advertising, cubic, portfolio
from core.methods.dfl import Dfl
from core.methods.loop import Training
from core.predictors.scaling import Scaling
from core.study.file import parse_study
from tests.core.methods.small_studies import fitted, packing, tasks
from tests.core.studies import HISTORY, LONG, ORDERS, TOP_2, long_table, prepared, sales
from tests.refusals import refused

DOMAINS = {
    "top_k": lambda: tasks(cubic.TABLES, cubic=cubic.generate(sizes=(20, 10, 10))["cubic.csv"]),
    "advertising": lambda: tasks(
        advertising.TABLES, sites=advertising.generate(sizes=(80, 100, 10))["sites.csv"]
    ),
    "portfolio": lambda: tasks(
        portfolio.EXAMPLE.study | {"methods": ["pfl"]},
        returns=portfolio.generate(days=40, stocks=6)["returns.csv"],
    ),
}


@pytest.mark.parametrize("domain", DOMAINS)
def test_it_descends_minus_the_objective_of_the_stand_in(domain):
    train, rng = DOMAINS[domain]()[0], np.random.default_rng(0)
    training = Training(train, Scaling.of(train), None, rng, lambda step: None)
    noise, direction = training.unit * rng.normal(size=(2, *train.targets.shape))
    at, smoothing = train.targets + noise, 0.5 * training.unit
    up, down = (
        train.problem.relax(train.instances.assume(at + move * direction), train.truth, smoothing)[0].sum()
        for move in (1e-6, -1e-6)
    )
    gradient = Dfl(smoothing=0.5).gradient(training)(train, at)
    assert np.vdot(gradient, direction) == pytest.approx(-(up - down) / 2e-6, rel=1e-4)


def test_it_learns_where_to_advertise_from_random_weights():
    train, validation, _ = DOMAINS["advertising"]()
    policies = (fitted(Dfl(start="random", epochs=epochs), train, validation).policy for epochs in (0, 30))
    before, after = (validation.regret(policy.predict(validation.features)).mean() for policy in policies)
    assert after < before / 2


def test_it_is_refused_where_there_is_no_stand_in():
    with refused("not_applicable", "smooth stand-in"):
        parse_study(packing()[0] | {"methods": ["dfl"]})


def test_orders_are_smoothed_less_unless_the_study_says_otherwise():
    methods = ["dfl", {"name": "dfl", "label": "soft", "smoothing": 0.3}]
    orders = prepared(ORDERS, features=sales(100), data=HISTORY, methods=methods).study
    assert [method.smoothing for method in orders.methods] == [0.005, 0.3]
    assert (
        prepared(TOP_2, features=long_table(), data=LONG, methods=["dfl"]).study.methods[0].smoothing == 0.3
    )
