"""A model as arrays: compiled for a structure, filled in for an instance, and scaled for HiGHS."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from core.arrays import Bools, Floats, Ints

USUAL_COST, LARGEST_COST = 2.0**12, 2.0**24  # of a scaled program's greatest cost
SMALLEST_COST = 2.0**-10  # well above HiGHS's dual tolerance of 1e-7
LARGEST_ENTRY = 2.0**14
TOLERANCE, WIDEST_TOLERANCE = 1e-9, 1e-4  # by how much a scaled row may be broken


@dataclass(frozen=True)
class Program:
    """An LP, MILP or QP as arrays.

    Minimise constant + costs.x + x'Qx / 2 where floors <= Ax <= ceilings and lower <= x <= upper.
    """

    constant: float
    costs: Floats  # (variables,)
    pairs: Ints  # (entries of Q's lower triangle, 2) column and row, sorted
    curvature: Floats
    rows: Ints  # (entries of A,) sorted
    columns: Ints
    entries: Floats
    floors: Floats  # (constraints,)
    ceilings: Floats
    lower: Floats  # (variables,)
    upper: Floats
    whole: Bools

    def scaled(self) -> tuple[Self, Floats]:
        """Return the program rescaled to numbers near 1, and each variable's unit, (variables,).

        A scaled solution times the units solves the original. HiGHS's tolerances are absolute, so without
        this it takes tiny data for zero. Every factor is a power of two, which loses no digit.
        """
        units, row_units = self.units()
        entries = self.entries * units[self.columns]
        costs = self.costs * units
        curvature = self.curvature * units[self.pairs].prod(axis=1)
        unit = cost_unit(np.abs(costs), np.abs(curvature))
        scaled = replace(
            self,
            constant=self.constant / unit,
            costs=costs / unit,
            curvature=curvature / unit,
            entries=entries / row_units[self.rows],
            floors=self.floors / row_units,
            ceilings=self.ceilings / row_units,
            lower=self.lower / units,
            upper=self.upper / units,
        )
        return scaled, units

    def units(self) -> tuple[Floats, Floats]:
        """Return the units in which `scaled` counts each variable, and each constraint."""
        units = np.where(self.whole, 1.0, self._real_unit())
        return units, self._row_units(np.abs(self.entries * units[self.columns]))

    def tolerance(self) -> float:
        """Choose a feasibility tolerance that suits the size of the whole variables.

        Whole variables cannot be scaled, and once they reach millions, rounding errors exceed `TOLERANCE`.
        """
        if (np.abs([self.lower, self.upper])[:, self.whole] <= 1).all():
            return TOLERANCE
        bounds = np.maximum(_finite(self.lower), _finite(self.upper))
        largest = np.r_[self._sides(), np.abs(self.entries) * bounds[self.columns]].max(initial=0.0)
        return float(np.clip(1e-14 * largest, TOLERANCE, WIDEST_TOLERANCE))

    def is_feasible(self, solution: Floats) -> bool:
        """Whether every row holds, up to the rounding error of its own terms."""
        terms = self.entries * solution[self.columns]
        totals, sizes = (np.bincount(self.rows, each, len(self.floors)) for each in (terms, np.abs(terms)))
        excess = np.maximum(self.floors - totals, totals - self.ceilings)
        return bool((excess <= TOLERANCE + 1e-12 * sizes).all())

    def _real_unit(self) -> float:
        """Choose the unit, a power of two, in which the continuous variables are counted so that they are near 1.

        Their typical size is judged by the right-hand sides and the integer variables of their rows.
        """
        real = ~self.whole[self.columns]
        own = self._row_maxima(np.abs(self.entries) * real)
        steps = self._row_maxima(np.abs(self.entries) * ~real)
        others = np.maximum(steps, self._sides())
        sizes: Floats = others[own > 0] / own[own > 0]
        if not sizes.any():
            sizes = _finite(np.concatenate([self.lower[~self.whole], self.upper[~self.whole]]))
        typical = np.median(sizes[sizes > 0]) if sizes.any() else 1.0
        if (mixed := (own > 0) & (steps > 0)).any():
            # In a far larger unit, a whole variable's step would vanish beside the real ones in its row.
            step = np.median(steps[mixed] / own[mixed])
            typical = step if typical > LARGEST_ENTRY * step else typical
        return 1.0 if 2.0**-4 <= typical <= 2.0**10 else float(_power_of_two(float(typical)))

    def _row_units(self, sizes: Floats) -> Floats:
        """Return the power of two to divide each constraint by, given the magnitudes of the matrix's entries.

        It is near the row's smallest entry, so that a big-M does not loosen the tolerance of the other terms,
        but no less than about the largest over `LARGEST_ENTRY`. An empty row goes by its right-hand side.
        """
        largest = self._row_maxima(sizes)
        smallest = largest.copy()
        np.minimum.at(smallest, self.rows, sizes)
        units = np.maximum(smallest, largest / LARGEST_ENTRY)
        return _power_of_two(np.where(largest > 0, units, self._sides()))

    def _row_maxima(self, sizes: Floats) -> Floats:
        maxima = np.zeros(len(self.floors))
        np.maximum.at(maxima, self.rows, sizes)
        return maxima

    def _sides(self) -> Floats:
        return np.maximum(_finite(self.floors), _finite(self.ceilings))


def cost_unit(costs: Floats, curvature: Floats) -> float:
    """Return the power of two to divide the objective by, given its linear and quadratic terms' magnitudes.

    The largest becomes about `USUAL_COST`, or up to `LARGEST_COST` where a linear objective's smallest costs
    would otherwise be lost in the solver's tolerance.
    """
    largest = max(costs.max(initial=0.0), curvature.max(initial=0.0))
    smallest = largest if curvature.any() else costs.min(initial=largest, where=costs > 0)
    top, bottom = float(_power_of_two(largest)), float(_power_of_two(smallest))
    return max(top / LARGEST_COST, min(top / USUAL_COST, bottom / SMALLEST_COST))


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), np.abs(values), 0.0)


def _power_of_two(sizes: Floats | float) -> Floats:
    return np.ldexp(1.0, np.frexp(sizes)[1] - 1)


@dataclass(frozen=True)
class CompiledModel:
    """A model's arrays as functions of its `Param`s. `program` fills in one instance's numbers."""

    params: Mapping[str, int]  # each mutable Param's length, in the order of the vector of coefficients
    variables: Mapping[str, slice]
    maximise: bool
    whole: Bools
    domains: Floats  # (variables, 2)
    rows: Ints
    columns: Ints
    pairs: Ints
    # Each of these is multiplied by the vector of coefficients, which starts with a 1.
    constant: csr_array
    costs: csr_array
    curvature: csr_array
    entries: csr_array
    floors: csr_array
    ceilings: csr_array
    lower: csr_array
    upper: csr_array

    def program(self, coefficients: Mapping[str, np.ndarray]) -> Program:
        for name, size in self.params.items():
            if np.size(coefficients[name]) != size:
                raise ValueError(f"The Param '{name}' has {size} values, not {np.size(coefficients[name])}.")
        vector = np.concatenate([[1.0], *(np.ravel(coefficients[name]) for name in self.params)])
        sign = -1.0 if self.maximise else 1.0
        entries = self.entries @ vector
        present = entries != 0
        return Program(
            constant=sign * (self.constant @ vector)[0],
            costs=sign * (self.costs @ vector),
            pairs=self.pairs,
            curvature=sign * (self.curvature @ vector),
            rows=self.rows[present],
            columns=self.columns[present],
            entries=entries[present],
            floors=self.floors @ vector,
            ceilings=self.ceilings @ vector,
            lower=np.maximum(self.lower @ vector, self.domains[:, 0]),
            upper=np.minimum(self.upper @ vector, self.domains[:, 1]),
            whole=self.whole,
        )
