from core.options.registry import Registry
from core.plans.tracking.tracking import Tracking

TRACKINGS: Registry[type[Tracking]] = Registry(
    {
        "baseline": "core.plans.tracking.baseline:AgainstBaseline",
        "stock": "core.plans.tracking.stock:WithOwnStock",
        "holdout": "core.plans.tracking.holdout:AgainstHoldout",
        "log": "core.plans.tracking.log:WithLastingHoldout",
    }
)
