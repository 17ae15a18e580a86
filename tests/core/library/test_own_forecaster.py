"""A user's own regressor, predictions and loss with options."""

from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

from core.notebook import run_study
from core.options import Range
from tests.core.studies import sales
from tests.db.cases import definition, offers
from tests.refusals import refused


def on_offers(*methods, **more):
    frames = more.pop("frames", {})
    return run_study(definition(methods, **more), progress=False, features=offers(), **frames)


def test_a_regressor_is_fitted_on_the_training_part_alone():
    data, seen_everything = offers(), LinearRegression().fit(offers()[["reach"]], offers()["profit"])
    found = on_offers({"name": "pfl", "predictor": seen_everything})
    by_hand = LinearRegression().fit(
        data.loc[data["week"] < 24, ["reach", "price"]], data.loc[data["week"] < 24, "profit"]
    )
    new = data.tail(5).drop(columns="profit")
    decided = found.decide(1, new)
    assert decided["predicted_benefits"].tolist() == pytest.approx(
        by_hand.predict(new[["reach", "price"]]), rel=1e-5
    )


def test_a_regressor_with_one_output_serves_many_and_sees_the_targets_in_their_units():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(400, 2))
    means = np.exp(3 + inputs / 2)
    study = {
        "seeds": 1,
        "problem": {"template": "top_k", "k": 1},
        "methods": [{"name": "pfl", "predictor": PoissonRegressor()}],
    }
    found = run_study(study, progress=False, features=inputs, targets=rng.poisson(means))
    assert found.decide(1, np.array([[1.0, -1.0]]))["predicted_benefits"].tolist() == pytest.approx(
        np.exp([3.5, 2.5]), rel=0.05
    )


def test_a_regressors_randomness_follows_the_seed():
    method = {"name": "pfl", "predictor": RandomForestRegressor(3)}
    first, again = (on_offers(method, seeds=2).results["mse"].tolist() for _ in range(2))
    assert first == again != first[::-1]


def test_a_regressor_is_refused_where_it_cannot_work():
    with refused("not_applicable", "needs a gradient", at=("methods", 0)):
        on_offers({"name": "spo+", "predictor": LinearRegression()})
    with refused("own_code", "classifier"):
        on_offers({"name": "pfl", "predictor": LogisticRegression()})


def test_external_decides_on_new_predictions_matched_by_key():
    made = offers()[["week", "offer", "profit"]]
    found = on_offers({"name": "external", "predictions": "made"}, frames={"made": made})
    new = offers().tail(5).drop(columns="profit").assign(week=60)
    predictions = pd.DataFrame(
        {"week": 60, "offer": ["04", "03", "02", "01", "00"], "profit": [9, 1, 1, 8, 1]}
    )
    assert found.decide(1, new, predictions=predictions)["decision"].tolist() == [0, 1, 0, 0, 1]
    with refused("not_applicable", "--predictions"):
        found.decide(1, new)
    with refused("missing_rows", "00"):
        found.decide(1, new, predictions=predictions[:4])


def test_external_orders_for_a_historys_next_day():
    history = sales(days=80)[["date", "product", "sold"]]
    study = {
        "seeds": 1,
        "data": {"instance": "date", "item": "product", "history": {}},
        "problem": {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1},
        "methods": [{"name": "external", "predictions": "made"}],
    }
    days = sorted(history["date"].unique())
    known = history[history["date"] < days[-1]]
    found = run_study(study, progress=False, features=known, made=known)
    orders = found.decide(1, known, next=1, predictions=history).set_index("item")["decision"]
    assert orders.to_dict() == history[history["date"] == days[-1]].set_index("product")["sold"].to_dict()


@pytest.mark.slow
def test_a_loss_takes_its_options_and_those_with_a_range_are_tuned():
    seen = set()

    def loss(predicted, true, power: Annotated[float, Range(1, 3)] = 2.0, *, shift=0):
        seen.add((power, shift))
        return ((predicted - true - shift).abs() ** power).mean()

    on_offers({"name": "loss", "loss": loss, "shift": 5, "power": 1.5, "epochs": 1}, tune=3)
    assert len(seen) == 3
    assert (1.5, 5) in seen
    assert all(1 <= power <= 3 and shift == 5 for power, shift in seen)
    with refused("unknown_name", "Did you mean 'power'"):
        on_offers({"name": "loss", "loss": loss, "powr": 1})


def test_a_method_that_kept_its_start_says_so():
    found = on_offers("pfl", {"name": "spo+", "epochs": 0, "label": "idle"}, seeds=2)
    said = "“idle” kept its starting fit in 2 of 2 runs"
    assert said in repr(found)
    assert said in found.latex()
    assert repr(found).count("kept its starting fit") == 1
