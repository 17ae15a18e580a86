"""A new template: share out some hours between jobs, each of which may be done in part."""

from typing import Annotated

import numpy as np
from pydantic import Field

from dflboard import Binding, Outcome, Parameter, Problem, Template


class WorkloadProblem(Problem):
    maximise = True

    def outcome(self, decisions, truth):
        earned = np.add.reduceat(decisions.values * truth["pay"], truth.offsets[:-1])
        return Outcome(objective=earned, corrected=np.zeros(len(truth), dtype=bool))

    def model(self, scenarios):
        import pyomo.environ as pyo

        jobs = range(scenarios.sizes[0])
        model = pyo.ConcreteModel()
        model.pay = pyo.Param(jobs, mutable=True)
        model.hours = pyo.Param([0], mutable=True)
        model.decision = pyo.Var(jobs, bounds=(0, 1))
        model.time = pyo.Constraint(expr=sum(model.decision.values()) <= model.hours[0])
        earned = sum(model.pay[job] * model.decision[job] for job in jobs)
        model.earned = pyo.Objective(expr=earned, sense=pyo.maximize)
        return model


class Workload(Template):
    name = "workload"
    title = "Share out working hours"
    summary = "Spend up to an hour on each job, within the hours that there are, for the most pay."

    predict: tuple[str, ...] = Field(("pay",), title="Unknown when deciding", description="What to predict.")
    pay: Annotated[
        Binding,
        Parameter(predictable=True, hints=("pay",)),
        Field(title="Pay", description="What an hour on each job earns."),
    ]
    hours: Annotated[
        Binding,
        Parameter(per="instance", least=0, limit=True, hints=("hours",)),
        Field(title="Hours", description="The hours that there are in all."),
    ]

    def build(self, setup):
        return WorkloadProblem()

    @property
    def linear(self):
        return True
