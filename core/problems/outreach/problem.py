"""Outreach is a knapsack with quotas. All that it adds is the check that the quotas can be met."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, sums
from core.errors import InputError, Notice, listing, suggestion
from core.problems.batch import Parameters
from core.problems.knapsack.lagrangian import pack_grouped_batch
from core.problems.knapsack.problem import KnapsackProblem
from core.problems.side_constraints.limits import Limits


class OutreachProblem(KnapsackProblem):
    objective, weights, capacity = "benefits", "costs", "budget"

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        notices = super().check(parameters, instances)
        limits = self.rules.limits(parameters)
        with_quota = np.flatnonzero(limits.quota > 0)
        if not with_quota.size:
            return notices
        sizes = limits.totals(limits.upper, parameters.offsets)
        for group in with_quota[~np.isin(with_quota, limits.group)]:
            name = self.rules.names[group]
            raise InputError(
                f"The quota of '{name}' cannot be met: nobody is in that group. "
                + suggestion(name, parameters.labels),
                code="unknown_name",
            )
        longest = _longest(parameters, limits)
        without_quotas = _longest(parameters, limits._replace(quota=np.zeros_like(limits.quota)))
        for instance in np.flatnonzero((longest <= 0) & (without_quotas > 0))[:1].tolist():
            raise self._unmet_quota_error(parameters.take([instance]), instances[instance])
        for group in with_quota:
            exhausted = np.minimum(sizes[:, group], limits.most[:, group]) < limits.quota[group] * (
                longest + 1
            )
            if (short := np.flatnonzero(exhausted & (longest < without_quotas))).size:
                message = (
                    f"In {listing((instances[i] for i in short.tolist()), most=3)}, too few people can be chosen from "
                    f"'{self.rules.names[group]}' for its quota to hold on a list as long as the budget allows."
                )
                notices.append(Notice("quota_shortens_list", message))
        return notices

    def _unmet_quota_error(self, instance: Parameters, name: str) -> InputError:
        """Make the error for quotas that cannot be met. It names those that fail alone, or else all of them."""
        limits = self.rules.limits(instance)
        with_quota = np.flatnonzero(limits.quota > 0)
        alone = np.diag(limits.quota)
        failing = [g for g in with_quota if _longest(instance, limits._replace(quota=alone[g]))[0] <= 0]
        groups = listing(self.rules.names[g] for g in failing or with_quota)
        return InputError(
            f"In '{name}', the quota of {groups} cannot be met: no list within the budget has enough eligible "
            "people from there. Lower the quota, raise the budget, or decide on more people at a time.",
            code="no_optimum",
        )


def _longest(parameters: Parameters, limits: Limits) -> Floats:
    """Return the length of each instance's longest list that keeps every rule, or -1 if not even an empty one does."""
    ones, chosen = np.ones(len(limits.lower)), np.zeros(len(limits.lower))
    costs, budget, offsets = parameters["costs"], parameters["budget"], parameters.offsets
    gaps = pack_grouped_batch(ones, costs, budget, offsets, limits, np.arange(len(parameters)), chosen)
    return np.where(np.isinf(gaps), -1.0, sums(chosen, offsets))
