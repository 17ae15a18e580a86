"""Outreach is a knapsack with quotas. What is its own is telling whether they can be met."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, sums
from core.errors import InputError, Notice, listing, suggestion
from core.problems.batch import Parameters
from core.problems.everyday.limits import Limits
from core.problems.knapsack.lagrangian import settle_batch
from core.problems.knapsack.problem import KnapsackProblem


class OutreachProblem(KnapsackProblem):
    names = ("benefits", "costs", "budget")

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        notices = super().check(parameters, instances)
        limits = self.rules.limits(parameters)
        promised = np.flatnonzero(limits.quota > 0)
        if not promised.size:
            return notices
        sizes = limits.totals(limits.upper, parameters.offsets)
        for group in promised[~np.isin(promised, limits.group)]:
            name = self.rules.names[group]
            raise InputError(
                f"The quota of '{name}' cannot be met: nobody is in that group. "
                + suggestion(name, parameters.labels)
            )
        longest = _longest(parameters, limits)
        unhindered = _longest(parameters, limits._replace(quota=np.zeros_like(limits.quota)))
        for instance in np.flatnonzero((longest <= 0) & (unhindered > 0))[:1].tolist():
            raise self._refusal(parameters.take([instance]), instances[instance])
        for group in promised:
            exhausted = np.minimum(sizes[:, group], limits.most[group]) < limits.quota[group] * (longest + 1)
            if (short := np.flatnonzero(exhausted & (longest < unhindered))).size:
                message = (
                    f"In {listing((instances[i] for i in short.tolist()), most=3)}, too few people can be chosen from "
                    f"'{self.rules.names[group]}' for its quota to hold on a list as long as the budget allows."
                )
                notices.append(Notice("quota_shortens_list", message))
        return notices

    def _refusal(self, instance: Parameters, name: str) -> InputError:
        """Blame the quotas that fail on their own, and all of them if none does."""
        limits = self.rules.limits(instance)
        promised = np.flatnonzero(limits.quota > 0)
        alone = np.diag(limits.quota)
        failing = [g for g in promised if _longest(instance, limits._replace(quota=alone[g]))[0] <= 0]
        groups = listing(self.rules.names[g] for g in failing or promised)
        return InputError(
            f"In '{name}', the quota of {groups} cannot be met: no list within the budget has enough eligible "
            "people from there. Lower the quota, raise the budget, or decide on more people at a time."
        )


def _longest(parameters: Parameters, limits: Limits) -> Floats:
    """(instances,) The length of the longest list that keeps every rule, and -1 where not even an empty one does."""
    ones, chosen = np.ones(len(limits.lower)), np.zeros(len(limits.lower))
    costs, budget, offsets = parameters["costs"], parameters["budget"], parameters.offsets
    lacks = settle_batch(ones, costs, budget, offsets, limits, np.arange(len(parameters)), chosen)
    return np.where(np.isinf(lacks), -1.0, sums(chosen, offsets))
