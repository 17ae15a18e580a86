"""The groups that a template's items belong to, and its quotas and limits for them."""

from collections.abc import Mapping
from typing import Any

from core.problems.binding import PerGroup
from core.problems.template import Template


def groups_parameter(template: Template) -> str | None:
    """Return the name of the template's parameter that holds each item's group, or None if it has no groups."""
    names = [template.display.groups, *(mark.groups for mark in template.marked(PerGroup).values())]
    return next((name for name in names if name and getattr(template, name) is not None), None)


def group_rules(template: Template, quota: bool) -> dict[str, Mapping[str, float]]:
    """Return the template's quotas, or with `quota=False` its limits per group, as {option name: {group: number}}."""
    keys = (key for key, mark in template.marked(PerGroup).items() if mark.quota == quota)
    return {key: table for key in keys if (table := getattr(template, key))}


def without_quotas(template: Template) -> dict[str, Any]:
    """Return the changes of parameters that would remove a problem's quotas. They are empty if it has none."""
    return {key: {} for key in group_rules(template, quota=True)}
