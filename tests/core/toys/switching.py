"""A toy way of scoring: a replay in date order, in which each change from the previous choice has a cost."""

from dataclasses import replace

import numpy as np

from core.evaluation.metrics import GAIN
from core.evaluation.scoring.scoring import Judgement, Scoring
from core.problems.batch import Decisions

COST = 0.25  # for each item that is taken up or dropped


class Switching(Scoring):
    name = "switching"
    metrics = (GAIN,)
    why_no_regret = "The best in hindsight pays nothing for switching."
    assumptions = ("Every switch is taken to cost the same.",)

    @classmethod
    def of(cls, study):
        return cls() if study.problem.name == "top_k" else None

    def judge(self, task, decide):
        periods = [decide(task.take(np.array([period]))) for period in range(len(task))]
        chosen = np.array([decisions.values for decisions in periods])
        switches = np.abs(np.diff(chosen, axis=0, prepend=chosen[:1])).sum(axis=1)
        decisions = Decisions.joined(periods)
        outcome = task.problem.outcome(decisions, task.truth)
        return Judgement(decisions, replace(outcome, objective=outcome.objective - COST * switches))

    def is_sequential(self, dataset, split):
        return True
