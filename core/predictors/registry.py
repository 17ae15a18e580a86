"""The predictors that a study can name."""

from core.options.registry import Registry
from core.predictors.predictor import Predictor

PREDICTORS: Registry[type[Predictor]] = Registry(
    {
        "linear": "core.predictors.linear:Linear",
        "mlp": "core.predictors.mlp:Mlp",
        "trees": "core.predictors.trees:Trees",
    }
)
