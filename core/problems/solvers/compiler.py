"""Turns a Pyomo model into arrays that are affine in its mutable `Param`s, so that Pyomo is needed only once."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import numeric_expr as nodes
from pyomo.repn import generate_standard_repn
from scipy.sparse import csr_array

from core.arrays import Floats, Ints
from core.problems.solvers.program import CompiledModel

Terms = dict[int, float]  # a factor per position in the vector of coefficients
ONE = 0  # the position that always holds 1


def compile_model(model: pyo.ConcreteModel) -> CompiledModel:
    params = [param for param in model.component_objects(pyo.Param) if param.mutable]
    reader = _Reader(params)
    blocks = list(model.component_objects(pyo.Var))
    variables = [variable for block in blocks for variable in block.values()]
    columns = {id(variable): column for column, variable in enumerate(variables)}
    ends = np.cumsum([len(block) for block in blocks])

    rows, entry_columns, entries, floors, ceilings = [], [], [], [], []
    for row, constraint in enumerate(model.component_data_objects(pyo.Constraint, active=True)):
        floor, body, ceiling = constraint.to_bounded_expression()
        linear = generate_standard_repn(body, compute_values=False, quadratic=False)
        if not linear.is_linear():
            raise TypeError(f"The constraint {constraint.name} is not linear.")
        rows += [row] * len(linear.linear_vars)
        entry_columns += [columns[id(variable)] for variable in linear.linear_vars]
        entries += linear.linear_coefs
        floors.append(-math.inf if floor is None else floor - linear.constant)
        ceilings.append(math.inf if ceiling is None else ceiling - linear.constant)

    (objective,) = model.component_data_objects(pyo.Objective, active=True)
    polynomial = generate_standard_repn(objective.expr, compute_values=False)
    if polynomial.nonlinear_expr is not None:
        raise TypeError("The objective is neither linear nor quadratic.")
    costs = dict(zip(map(id, polynomial.linear_vars), polynomial.linear_coefs, strict=True))
    pairs, curvature = _hessian(polynomial, columns)
    return CompiledModel(
        params={param.name: len(param) for param in params},
        variables={block.name: slice(end - len(block), end) for block, end in zip(blocks, ends, strict=True)},
        maximise=objective.sense == pyo.maximize,
        whole=np.array([variable.is_integer() for variable in variables]),
        domains=np.array([_domain(variable) for variable in variables]),
        rows=np.array(rows, dtype=np.int32),
        columns=np.array(entry_columns, dtype=np.int32),
        pairs=pairs,
        constant=reader.affine([polynomial.constant]),
        costs=reader.affine(costs.get(id(variable), 0.0) for variable in variables),
        curvature=reader.affine(curvature),
        entries=reader.affine(entries),
        floors=reader.affine(floors),
        ceilings=reader.affine(ceilings),
        lower=reader.affine(_bound(variable, variable.lower, -math.inf) for variable in variables),
        upper=reader.affine(_bound(variable, variable.upper, math.inf) for variable in variables),
    )


def _hessian(polynomial: Any, columns: dict[int, int]) -> tuple[Ints, list[Any]]:
    """Return the lower triangle of Q, where x'Qx / 2 is the objective's quadratic part.

    The results are the sorted (column, row) pairs, (entries, 2), and a list of their values as Pyomo
    expressions.
    """
    entries: dict[tuple[int, int], Any] = defaultdict(float)
    for pair, factor in zip(polynomial.quadratic_vars, polynomial.quadratic_coefs, strict=True):
        column, row = sorted(columns[id(variable)] for variable in pair)
        entries[column, row] += 2 * factor if column == row else factor
    pairs = sorted(entries)
    return np.array(pairs, dtype=np.int32).reshape(-1, 2), [entries[pair] for pair in pairs]


def _domain(variable: Any) -> Floats:
    least, most = variable.domain.bounds()
    return np.array([-math.inf if least is None else least, math.inf if most is None else most])


def _bound(variable: Any, bound: Any, default: float) -> Any:
    if variable.fixed:
        return variable.value
    if isinstance(bound, nodes.MaxExpression | nodes.MinExpression):
        return bound.args[0]  # Pyomo has combined it with the domain's bound, which `domains` keeps
    return default if bound is None else bound


class _Reader:
    """Reads expressions of mutable `Param`s as affine functions."""

    def __init__(self, params: list[pyo.Param]) -> None:
        cells = [param[index] for param in params for index in param.index_set()]
        self._positions = {id(cell): position for position, cell in enumerate(cells, start=ONE + 1)}
        for cell in cells:
            cell.set_value(cell(exception=False) or 1.0)  # Pyomo cannot read a Param that has no value

    def affine(self, expressions: Iterable[Any]) -> csr_array:
        read = [self._terms(expression) for expression in expressions]
        factors = [factor for terms in read for factor in terms.values()]
        positions = [position for terms in read for position in terms]
        starts, width = np.cumsum([0, *map(len, read)]), 1 + len(self._positions)
        return csr_array((factors, positions, starts), shape=(len(read), width), dtype=float)

    def _terms(self, expression: Any) -> Terms:
        if id(expression) in self._positions:
            return {self._positions[id(expression)]: 1.0}
        if not (hasattr(expression, "is_expression_type") and expression.is_expression_type()):
            return {ONE: float(pyo.value(expression))}
        parts = [self._terms(argument) for argument in expression.args]
        varying = [part for part in parts if part.keys() - {ONE}]
        if not varying:
            return {ONE: float(pyo.value(expression))}
        if isinstance(expression, nodes.SumExpression):
            total: Terms = defaultdict(float)
            for part in parts:
                for position, factor in part.items():
                    total[position] += factor
            return total
        if isinstance(expression, nodes.NegationExpression):
            return _times(parts[0], -1.0)
        if isinstance(expression, nodes.ProductExpression) and len(varying) == 1:
            return _times(varying[0], parts[parts[0] is varying[0]].get(ONE, 0.0))
        if isinstance(expression, nodes.DivisionExpression) and varying[-1] is parts[0]:
            return _times(parts[0], 1 / parts[1][ONE])
        raise TypeError(f"{expression} is not linear in the mutable Params: give it a Param of its own.")


def _times(terms: Terms, scale: float) -> Terms:
    return {position: scale * factor for position, factor in terms.items()}
