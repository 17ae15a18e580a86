"""EconML's forests, run in the peers' environment. Each line of input is a request, and gets a line of JSON."""

import json
import sys

import numpy as np
from econml.dml import CausalForestDML
from econml.policy import DRPolicyForest
from lightgbm import LGBMRegressor
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeCV


def shared_options(rows):
    """A small trial gets twice EconML's default of 100 trees."""
    return {"n_estimators": 200 if rows < 20_000 else 100, "n_jobs": 1, "random_state": 0}


def outcome_models():
    """EconML takes the one that predicts the outcomes better. The chances need no model, since they are constant."""
    trees = LGBMRegressor(num_leaves=8, learning_rate=0.07, min_child_samples=30, n_jobs=1, verbose=-1)
    return [RidgeCV(np.logspace(-1, 4, 6)), trees]


def causal_forest(inputs, arms, outcomes, leaf_share):
    forest = CausalForestDML(
        model_y=outcome_models(),
        model_t=DummyClassifier(),
        discrete_treatment=True,
        min_samples_leaf=max(5, round(leaf_share * len(arms))),
        **shared_options(len(arms)),
    )
    return forest.fit(outcomes, arms, X=inputs).const_marginal_effect


def policy_forest(inputs, arms, outcomes, depth, priced):
    """It asks only whether to treat, so if treating helps everyone it hardly splits.

    With `priced`, each treatment costs its mean effect, and the forest looks for those who gain more than that.
    """
    means = np.bincount(arms, outcomes) / np.bincount(arms)
    prices = priced * (means - means[0])
    forest = DRPolicyForest(
        model_regression=outcome_models(),
        model_propensity=DummyClassifier(),
        max_depth=depth,
        **shared_options(len(arms)),
    )
    forest.fit(outcomes - prices[arms], arms, X=inputs)
    return lambda new: forest.predict_value(new) + prices[1:]


def main():
    for line in sys.stdin:
        request = json.loads(line)
        fit = {"causal_forest": causal_forest, "policy_forest": policy_forest}[request.pop("job")]
        with np.load(request.pop("case")) as case:
            effects = fit(*(case[name][case["fitted"]] for name in ("inputs", "arms", "outcomes")), **request)
            print(json.dumps({"effects": effects(case["inputs"]).tolist()}), flush=True)


if __name__ == "__main__":
    main()
