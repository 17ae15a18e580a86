from core.options.registry import Registry
from core.plans.tracking.tracking import Tracking

TRACKINGS: Registry[type[Tracking]] = Registry(
    {
        "baseline": "core.plans.tracking.baseline:AgainstBaseline",
        "holdout": "core.plans.tracking.holdout:AgainstHoldout",
    }
)
