"""Renaming a recorded list, withdrawing it, and putting it back. None of these changes or loses a decision."""

from dataclasses import replace
from datetime import UTC, datetime

from core.errors import InputError
from core.options.names import folded
from core.plans.lists import by_list, standing
from core.plans.naming import checked_label
from core.plans.reading_back import find_list
from core.plans.store import PlanStore


def rename_list(plan: PlanStore, list_name: str, new_name: str) -> None:
    """Give a recorded list another name. It keeps its holdout and its outcomes.

    A name that is taken is refused, and so is renaming a list that a column of the file names.
    """
    if plan.stored.study.data.instance:
        raise InputError(
            "This plan's lists are named by a column of the file, so they cannot be renamed.",
            code="not_applicable",
        )
    new_name = checked_label(new_name)
    with plan.lock():
        latest = find_list(plan, list_name)[-1]
        others = (own[-1] for key, own in by_list(plan.versions()).items() if key != latest.key)
        if folded(new_name) in (folded(line.instance) for line in others):
            raise InputError(
                f"The plan already has a list '{new_name}'. Choose another name.", code="bad_option"
            )
        if new_name != latest.instance:
            former = [*latest.former_names, latest.instance]
            renamed = replace(latest, instance=new_name, labelled=True, former_names=former)
            plan.write([replace(plan.read(latest), line=renamed)])


def withdraw_list(plan: PlanStore, list_name: str) -> None:
    """Mark a recorded list as withdrawn. It can still be read, but is not scored and takes no outcomes.

    If its items were recorded in several requests, all those versions are withdrawn.
    """
    with plan.lock():
        parts = standing(find_list(plan, list_name))
        if parts[-1].withdrawn:
            raise InputError(f"The list '{parts[-1].instance}' is already withdrawn.", code="wrong_state")
        now = datetime.now(UTC).isoformat()  # in full, since it tells which parts were withdrawn together
        plan.write(
            [replace(plan.read(one), line=replace(one, superseded=now, withdrawn=True)) for one in parts]
        )


def restore_list(plan: PlanStore, list_name: str) -> None:
    """Put a withdrawn list back in force with its outcomes. It is a new version, so the withdrawal stays on record."""
    with plan.lock():
        versions = find_list(plan, list_name)
        parts = standing(versions)
        if not parts[-1].withdrawn:
            raise InputError(f"The list '{parts[-1].instance}' is not withdrawn.", code="wrong_state")
        plan.write(
            [
                replace(plan.read(one), line=replace(one, version=number, superseded=None, withdrawn=False))
                for number, one in enumerate(parts, start=len(versions) + 1)
            ]
        )
