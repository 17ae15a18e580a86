"""Solves and scores the staffing of shifts."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from core.arrays import Bools, Floats, sums
from core.errors import InputError, Key, Notice, listing
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.periods import period_hours, period_starts, require_several_periods
from core.problems.problem import Problem, PyomoModel
from core.problems.shifts.kernel import Timetable, duty, hours_batch, staff_batch
from core.problems.shifts.roster import DAY, Roster, clock_time, minutes
from core.problems.solvers.optimality import TIME_LIMIT


class ShiftsProblem(Problem):
    """The staffing of shifts. The items are periods, and the decision is the number of workers on each shift."""

    maximise = False
    thread_safe = True

    def __init__(self, roster: Roster) -> None:
        self.roster = roster

    def variables(self) -> tuple[str, ...]:
        return self.roster.names

    def admit(self, predicted: Parameters) -> Parameters:
        return predicted.changed(demands=np.maximum(predicted["demands"], 0.0))

    def solve(self, parameters: Parameters) -> Decisions:
        demands = parameters["demands"].reshape(-1, 1)
        return self._finish_with_highs(parameters, *self._staff(parameters, demands))

    def solve_scenarios(self, scenarios: Parameters, time_limit: float = TIME_LIMIT) -> Decisions:
        demands = np.ascontiguousarray(scenarios["demands"].reshape(len(scenarios), -1).T)
        decisions, proven = self._staff(scenarios.take([0]), demands)
        return decisions if proven[0] else self._by_highs(scenarios, time_limit)

    def _staff(self, known: Parameters, demands: Floats) -> tuple[Decisions, Bools]:
        """Choose how many workers to put on each shift, for the least wages plus mean cost of unserved demand.

        `demands` is (periods, scenarios). Returns the kernel's decisions, and which instances it proved optimal.
        """
        workers, proven = staff_batch(
            demands, known["shortage_cost"], known["serves"], known["wage"], self._timetable(known)
        )
        return Decisions.optimal(workers.ravel(), np.arange(len(known) + 1) * workers.shape[1]), proven

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        cover, wages = self._cover_and_wages(decisions, truth)
        short = np.maximum(truth["demands"] - cover, 0.0)
        return Outcome.uncorrected(wages + sums(truth["shortage_cost"] * short, truth.offsets))

    def by_period(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        return {"cover": self._cover_and_wages(decisions, known)[0]}

    def ceilings(self, decisions: Decisions, known: Parameters) -> Mapping[str, Floats]:
        return {"demands": self._cover_and_wages(decisions, known)[0]}

    def details(self, decisions: Decisions, truth: Parameters) -> Mapping[str, Floats]:
        cover, wages = self._cover_and_wages(decisions, truth)
        return {
            "cost": self.outcome(decisions, truth).objective,
            "best_cost": self.outcome(self.solve(truth), truth).objective,
            "wages": wages,
            "unserved": sums(np.maximum(truth["demands"] - cover, 0.0), truth.offsets),
            "service_level": sums(cover >= truth["demands"], truth.offsets) / truth.sizes,
        }

    def structure(self, scenarios: Parameters) -> Hashable:
        timetable = self._timetable(scenarios.take([0]))
        return len(scenarios), timetable.period_starts.tobytes(), timetable.period_lengths.tobytes()

    def model(self, scenarios: Parameters) -> PyomoModel:
        import pyomo.environ as pyo

        on_duty, paid = (part / 60 for part in duty(self._timetable(scenarios), 0))  # in hours
        model, cases = pyo.ConcreteModel(), range(len(scenarios))
        periods, shifts = map(range, on_duty.shape)
        model.demands = pyo.Param(cases, periods, mutable=True)
        model.shortage_cost = pyo.Param(periods, mutable=True)
        model.serves = pyo.Param(mutable=True)
        model.wage = pyo.Param(mutable=True)

        model.decision = pyo.Var(shifts, domain=pyo.NonNegativeIntegers)
        model.short = pyo.Var(cases, periods, domain=pyo.NonNegativeReals)
        worked = [sum(float(row[j]) * model.decision[int(j)] for j in np.flatnonzero(row)) for row in on_duty]
        model.cover = pyo.Constraint(
            cases,
            periods,
            rule=lambda _, s, t: model.serves * worked[t] + model.short[s, t] >= model.demands[s, t],
        )
        model.cost = pyo.Objective(
            expr=sum(model.wage * float(paid[j]) * model.decision[j] for j in shifts)
            + sum(model.shortage_cost[t] / len(cases) * model.short[s, t] for s in cases for t in periods)
        )
        return model

    def coefficients(self, scenarios: Parameters) -> Mapping[str, np.ndarray]:
        return {**super().coefficients(scenarios.take([0])), "demands": scenarios["demands"]}

    def check(self, parameters: Parameters, instances: Sequence[str]) -> list[Notice]:
        require_several_periods(parameters)
        if not parameters["serves"].any():
            raise InputError(
                "with 0 a worker serves nothing. Give more.", code="bad_option", at=("problem", "serves")
            )
        ends = np.maximum.reduceat(
            period_starts(parameters) + period_hours(parameters), parameters.offsets[:-1]
        )
        if (too_long := ends > 24 * self.roster.days + 1.01).any():
            first = int(too_long.argmax())
            raise InputError(
                f"'{instances[first]}' runs for {ends[first]:g} hours, but the study's "
                f"shifts were for {24 * self.roster.days}. Give it the same periods as the study had.",
                code="mismatch",
            )
        most_saved = parameters["serves"] * np.maximum.reduceat(
            parameters["shortage_cost"], parameters.offsets[:-1]
        )
        if (most_saved > parameters["wage"]).any():
            return self._uncovered(parameters)
        message = (
            f"An hour's work costs {parameters['wage'][0]:g} and saves at most {most_saved[0]:g} in shortage, so "
            "it is best to staff no shift. Check the wage, the cost of a shortage and how much a worker serves."
        )
        return [Notice("nothing_to_gain", message)]

    def _uncovered(self, parameters: Parameters) -> list[Notice]:
        worked, _ = hours_batch(
            np.ones((len(parameters), len(self.roster.names))), self._timetable(parameters)
        )
        if not (missed := (worked == 0) & (parameters["demands"] > 0)).any():
            return []
        times = map(clock_time, np.unique(minutes(period_starts(parameters))[missed] % DAY))
        share = parameters["demands"][missed].sum() / parameters["demands"].sum()
        message = (
            f"No shift covers the periods at {listing(times, most=4)}, so {share:.1%} of the demand goes unserved "
            "whatever is decided. Check when the shifts start, and their length."
        )
        return [Notice("uncovered_periods", message)]

    def check_truth(self, truth: Parameters, instances: Sequence[str]) -> None:
        """Refuse a shift that overlaps no period anywhere in a study's data.

        A shift that overlaps none only on some days, such as a short Sunday, is allowed.
        """
        timetable, idle = self._timetable(truth), np.ones(len(self.roster.names) // self.roster.days, bool)
        for instance in range(len(truth)):
            idle &= ~duty(timetable, instance)[0].reshape(-1, len(idle)).any(axis=0)
            if not idle.any():
                return
        start, length = self.roster.starts[idle.argmax()], self.roster.lengths[idle.argmax()]
        begins = timetable.period_starts % DAY
        raise InputError(
            f"the shift from {clock_time(start)} to {clock_time(start + length)} serves no period, since the data "
            f"runs from {clock_time(begins.min())} to {clock_time((begins + timetable.period_lengths).max())}. "
            "Remove it, or correct its start or ",
            Key("length"),
            *(
                ()
                if "period_starts" in truth
                else (". If the data starts later, give ", Key("period_starts"))
            ),
            ".",
            code="mismatch",
            at=("problem", "starts"),
        )

    def _cover_and_wages(self, decisions: Decisions, known: Parameters) -> tuple[Floats, Floats]:
        """Return the demand that the workers can serve, (periods,), and their wages, (instances,)."""
        worked, paid = hours_batch(decisions.values.reshape(len(known), -1), self._timetable(known))
        return known["serves"].repeat(known.sizes) * worked, known["wage"] * paid

    def _timetable(self, known: Parameters) -> Timetable:
        starts, lengths, roster = minutes(period_starts(known)), minutes(period_hours(known)), self.roster
        return Timetable(known.offsets, starts, lengths, roster.starts, roster.lengths, DAY * roster.days)
