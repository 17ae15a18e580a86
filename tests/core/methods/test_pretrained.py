import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.methods import chronos
from tests.core.methods.small_model import TINY, tiny_model
from tests.core.methods.small_studies import fitted, prepared
from tests.core.studies import decided, run
from tests.refusals import refused

SOLD = np.random.default_rng(0).uniform(50, 150, 300)
BATTERY = {"template": "battery", "prices": "sold", "power": 1, "energy": 2}


def study(sold=SOLD, underage=4, step="D", problem=None, history=None, **options):
    orders = {"template": "newsvendor", "demands": "sold", "underage": underage, "overage": 1}
    contents = {
        "data": {"features": "sales.csv", "instance": "date", "history": history or {}},
        "split": {"fractions": [0.4, 0.5, 0.1]},
        "problem": problem or orders,
        "methods": [{"name": "pretrained", "model": TINY} | options],
    }
    dates = pd.date_range("2024-01-01", periods=len(sold), freq=step).astype(str)
    return prepared(contents, sales=pd.DataFrame({"date": dates, "sold": sold}))


def fit(ready):
    return fitted(ready.study.methods[0], *ready.tasks()[:2])


@pytest.fixture
def pipeline():
    folder = tiny_model()
    from chronos import BaseChronosPipeline

    return BaseChronosPipeline.from_pretrained(folder)


def own_forecast(pipeline, past, length, level):
    import torch

    return pipeline.predict_quantiles(torch.tensor(past), length, [level])[0].ravel().numpy()


@pytest.mark.parametrize("lead", [1, 3])
def test_a_prediction_is_the_models_quantile_given_the_days_that_were_known(pipeline, lead):
    ready = study(level=0.8, history={"lead": lead})
    predicted = fit(ready).policy.predict(ready.tasks()[2].features)
    assert predicted[-1, 0] == pytest.approx(own_forecast(pipeline, SOLD[:-lead], lead, 0.8)[-1], rel=1e-4)


def test_a_horizon_is_one_forecast_from_the_evening_before(pipeline):
    prices = SOLD[:240]
    ready = study(prices, step="h", problem=BATTERY, level=0.5)
    predicted = fit(ready).policy.predict(ready.tasks()[2].features)
    np.testing.assert_allclose(predicted[:, 0], own_forecast(pipeline, prices[:-24], 24, 0.5), rtol=1e-4)


@pytest.mark.parametrize(("underage", "critical_ratio"), [(4, 0.8), (1 / 4, 0.2)])
def test_the_level_that_validation_chooses_is_near_the_critical_ratio(underage, critical_ratio):
    tiny_model()
    assert fit(study(underage=underage)).chosen["level"] == pytest.approx(critical_ratio, abs=0.11)


def test_scenarios_order_the_critical_quantile(pipeline):
    ready = study(scenarios=200)
    output = run(ready)
    orders = np.array([own_forecast(pipeline, SOLD[:day], 1, 0.8)[0] for day in range(270, 300)])
    regret = np.maximum(4 * (SOLD[270:] - orders), orders - SOLD[270:]).mean()
    assert output.results[0].metrics["regret"] == pytest.approx(regret, rel=0.02)


def test_scenarios_are_refused_where_they_cannot_help():
    with refused("not_applicable", keys=["scenarios"]):
        study(SOLD[:240], step="h", problem=BATTERY, scenarios=10)


def test_only_what_is_asked_for_is_forecast_and_only_once(monkeypatch):
    tiny_model()
    loaded, sizes = chronos.load(TINY, chronos.current_revision(TINY)), []
    predict = loaded.predict
    monkeypatch.setattr(chronos, "REMEMBERED", {})
    monkeypatch.setattr(
        loaded, "predict", lambda pasts, **more: sizes.append(len(pasts)) or predict(pasts, **more)
    )
    for _ in range(2):
        features = study().tasks()[2].features
        chronos.quantiles(features.take(np.arange(10)), TINY)
        chronos.quantiles(features, TINY)
    assert sizes == [10, 20]


def test_a_past_that_never_varied_is_carried_on_and_no_past_orders_nothing():
    tiny_model()
    ready = study(np.append(np.full(10, 5.0), SOLD[:30]), level=0.99)
    assert fit(ready).policy.predict(ready.tasks()[0].features)[:11, 0].tolist() == [0] + [5] * 10


def test_a_folder_is_read_only_once_the_host_allows_it(tmp_path, monkeypatch):
    folder = str(shutil.copytree(tiny_model(), tmp_path / "model"))
    with refused("bad_option", "DFLBOARD_MODELS"):
        study(model=folder)
    monkeypatch.setenv("DFLBOARD_MODELS", f"other/model, {folder}")
    features = study().tasks()[2].features
    np.testing.assert_allclose(
        chronos.quantiles(features, folder), chronos.quantiles(features, TINY), rtol=1e-4
    )


@pytest.mark.parametrize(
    ("written", "refusal"),
    [
        ("pytorch_model.bin", refused("missing_file", "'model.safetensors'")),
        ("model.safetensors", refused("unreadable_file")),
    ],
)
def test_a_folder_without_readable_weights_is_explained(tmp_path, monkeypatch, written, refusal):
    shutil.copy(f"{tiny_model()}/config.json", tmp_path)
    (tmp_path / written).write_text("no weights")
    monkeypatch.setenv("DFLBOARD_MODELS", str(tmp_path))
    with refusal:
        fit(study(model=str(tmp_path)))


def test_without_a_network_it_says_where_to_put_the_model(tmp_path, monkeypatch):
    pytest.importorskip("chronos", reason="needs the extra 'pretrained'")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with refused("unavailable", "DFLBOARD_MODELS"):
        fit(study(model="amazon/chronos-bolt-mini"))


def test_auto_goes_on_without_a_model_that_cannot_be_fetched(tmp_path, monkeypatch):
    pytest.importorskip("chronos", reason="needs the extra 'pretrained'")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    notes = fit(study(name="auto", pretrained=True, work=0.01, model="amazon/chronos-bolt-mini")).notes
    assert "is left out" in notes[0]
    assert "could not be fetched" in notes[0]
    assert "and chose" in notes[0]


def test_a_folder_that_is_not_there_is_refused_before_training(tmp_path, monkeypatch):
    monkeypatch.setenv("DFLBOARD_MODELS", str(tmp_path / "absent"))
    with refused("missing_file", "folder"):
        study(model=str(tmp_path / "absent"))


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(chronos, "find_spec", lambda name: None)
    with refused("unavailable", "'dflboard[pretrained]'"):
        study()


def test_a_stored_run_orders_for_tomorrow_from_a_newer_file(pipeline):
    ready, newer = study(SOLD[:60], level=0.7), SOLD[:70]
    sales = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=70).astype(str), "sold": newer})
    orders = decided(ready, run(ready), sales).table
    assert list(orders["instance"]) == ["2024-03-11"]
    assert orders["decision"].to_numpy() == pytest.approx(own_forecast(pipeline, newer, 1, 0.7), rel=1e-3)


def test_a_stored_run_keeps_its_models_revision_when_the_hubs_main_moves(tmp_path, monkeypatch):
    held = Path(tiny_model())
    from huggingface_hub import constants
    from safetensors.numpy import load_file, save_file

    ready = study(level=0.5)
    policy, features = fit(ready).policy, ready.tasks()[2].features
    before = policy.predict(features)

    model = tmp_path / held.parents[1].name
    shutil.copytree(held, model / "snapshots" / held.name)
    weights = shutil.copytree(held, model / "snapshots" / ("f" * 40)) / "model.safetensors"
    save_file({name: one / 2 for name, one in load_file(weights).items()}, weights, {"format": "pt"})
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text("f" * 40)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(chronos, "REMEMBERED", {})
    chronos.load.cache_clear()

    np.testing.assert_array_equal(ready.study.methods[0].restore(policy.arrays()).predict(features), before)
    assert not np.allclose(fit(ready).policy.predict(features), before)
