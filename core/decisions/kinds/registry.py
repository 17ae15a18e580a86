"""The kinds of decision by name, and which of them a template's decisions are."""

import numpy as np
from numpy.typing import ArrayLike

from core.decisions.kinds.kind import Kind
from core.options.registry import Registry
from core.problems.template import Template

KINDS: Registry[type[Kind]] = Registry(
    {
        "choice": "core.decisions.kinds.choice:Choice",
        "amount": "core.decisions.kinds.amount:Amount",
        "offer": "core.decisions.kinds.offer:Offer",
        "purchase": "core.decisions.kinds.purchase:Purchase",
        "schedule": "core.decisions.kinds.schedule:Schedule",
    }
)


def kind_of(template: Template, decisions: ArrayLike = ()) -> Kind:
    """Return the `Kind` that says how a template's decisions are shown: the one that its `Display` names, if any.

    Otherwise it is a schedule if the template has periods, a choice if it has no amounts and all `decisions` are 0
    or 1, and else an amount.
    """
    return KINDS[template.display.kind or _fitting(template, decisions)](template)


def _fitting(template: Template, decisions: ArrayLike) -> str:
    if template.schedules:
        return "schedule"
    return "choice" if not template.display.amounts and np.isin(decisions, (0, 1)).all() else "amount"
