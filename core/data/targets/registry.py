"""The kinds of targets, and the choice among them by what a study binds to a predicted parameter."""

from core.data.targets.targets import Targets
from core.errors import InputError, listing
from core.options.registry import Registry
from core.options.validation import explained
from core.problems.template import Template

TARGETS: Registry[type[Targets]] = Registry(
    {
        "columns": "core.data.targets.columns:TargetColumns",
        "logged": "core.data.targets.logged:LoggedTrial",
        "trial": "core.data.targets.trial:Trial",
    }
)


def targets_of(template: Template) -> dict[str, Targets]:
    """The targets of each predicted parameter, by its name."""
    return {name: read_targets(template, name) for name in template.predict}


def read_targets(template: Template, name: str) -> Targets:
    """Return the `Targets` that say where the true values of the parameter `name` come from: columns or a trial.

    The first kind in TARGETS that recognises its binding is taken. If none does, it is refused.
    """
    bound = template.bound_to(name)
    with explained("problem", name):
        if targets := next(filter(None, (kind.read(bound) for kind in TARGETS.values())), None):
            return targets
    message = "it is predicted, so it needs the column of its true values."
    if isinstance(bound, dict):
        tables = (kind for kind in TARGETS.values() if not kind.read("a column"))
        keys = dict.fromkeys(key for kind in tables for key in kind.model_fields)
        message += f" A table in its place takes the keys {listing(keys)}."
    raise InputError(message, code="missing_option", at=("problem", name))
