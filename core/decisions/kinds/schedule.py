"""Amounts over a run of periods, such as a battery's charging or the workers on each shift."""

import pandas as pd

from core.arrays import Arrays
from core.decisions import headers
from core.decisions.kinds.amount import Amount
from core.decisions.kinds.kind import Picture
from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem


class Schedule(Amount):
    def period_columns(self, problem: Problem, decisions: Decisions, known: Parameters) -> Arrays:
        """Return the columns of the table of periods: the decision, and the figures of `Problem.by_period`.

        The decision is left out where it is not made per period, as with shifts.
        """
        own = {"decision": decisions.values} if problem.variables() is None else {}
        return {**own, **problem.by_period(decisions, known)}

    def picture(self, table: pd.DataFrame, colour: str) -> "Picture | None":
        """Draw the picture that the template asks for. Without one, the periods are shown as a table alone."""
        from core.decisions.pictures.schedule import DRAWINGS

        draw = DRAWINGS.get(self.template.display.picture)
        unknowns = [name for name in self.template.predict if headers.predicted(name) in table]
        return draw(table, unknowns[0]) if draw and unknowns else None
