"""Putting estimates of demand in place of sold-out sales, where the rows are no history but have inputs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats, Texts
from core.data.dataset import Dataset
from core.data.instances import Features
from core.data.parts import Part
from core.rows.censoring import are_listed, are_marked, estimated_demand, read_sell_outs
from core.rows.encoding import Encoder


def sell_out_keys(dataset: Dataset) -> Texts:
    """Return each row's key in the file of sold-out sales, (rows,). It is the row's position if keys are not unique."""
    rows = np.arange(len(dataset.layout.rows))
    return dataset.keys.of_rows(rows) if dataset.keys.complete else rows.astype(str).astype(object)


def with_demand_estimated(sales: Floats, dataset: Dataset, encoder: Encoder) -> Floats:
    """Return the `sales`, (rows, outputs), with demand estimated from the inputs wherever they sold out.

    A history's are returned unchanged, since it has made its own estimates.
    """
    # The history stage has made its own estimates.
    if dataset.history or not (marks := _sold_out(sales, dataset)).any():
        return sales
    layout, demand = dataset.layout, sales.copy()
    fitted = _ridge(dataset.features(Part(np.arange(len(sales)), layout.offsets, layout.names), encoder))
    items = (
        np.zeros(len(sales), np.int64) if layout.item_names is None else pd.factorize(layout.item_names)[0]
    )
    for column in np.flatnonzero(marks.any(axis=0)):
        demand[:, column] = estimated_demand(sales[:, column], marks[:, column], items, fitted)
    return demand


def _sold_out(sales: Floats, dataset: Dataset) -> Bools:
    """(rows, outputs) The sales that the problem's own columns or a plan's record show to have sold out."""
    rows = dataset.layout.rows
    marks = are_marked(
        dataset.template, rows, sales, lambda names: np.column_stack(list(map(rows.numbers, names)))
    )
    if (sell_outs := read_sell_outs(dataset.files, dataset.data)) is not None:
        keys = sell_out_keys(dataset)
        marks |= np.column_stack(
            [are_listed(sell_outs, keys, own, column) for column, own in enumerate(sales.T)]
        )
    return marks


def _ridge(features: Features) -> Callable[[Floats], Floats]:
    """Return a function that fits a ridge regression on the features to values (rows,), and returns the fitted values.

    The matrix is factorised once for all calls.
    """
    from scipy import sparse
    from scipy.sparse.linalg import factorized

    (count, width), codes = features.codes.shape, features.codes.ravel()
    levels = sparse.csr_array(
        (np.ones(codes.size), codes, np.arange(count + 1) * width), (count, codes.max(initial=0) + 1)
    )
    design = sparse.hstack([sparse.csr_array(features.numbers), levels], format="csr")
    solve = factorized(sparse.csc_array(design.T @ design + sparse.eye_array(design.shape[1])))
    return lambda values: values.mean() + design @ solve(design.T @ (values - values.mean()))
