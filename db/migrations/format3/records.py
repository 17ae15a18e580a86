"""Each list in a plan's record becomes its own first version, with all that a list of format 3 holds."""

import json
import re
from typing import Any

import numpy as np
import sqlalchemy as sa

from db.migrations.format3.storage import Archive, rewriting

_ADOPTED_STUDIES = """
    SELECT runs.id, definition FROM runs JOIN studies ON studies.id = study_id
    WHERE runs.id IN (SELECT run_id FROM adoptions)
"""
_AUTOMATIC_NAME = r"\d{4}-\d\d-\d\d( \(\d+\))?"  # of a list that the user gave none


def upgrade(connection: sa.Connection) -> None:
    study_of = {run_id: json.loads(study) for run_id, study in connection.execute(sa.text(_ADOPTED_STUDIES))}
    for row in rewriting(connection, "records", line=sa.JSON, content=sa.LargeBinary):
        line, study = row["line"], study_of[row["line"]["run"]]
        line |= {"version": 1, "superseded": None, "choices": {}, "past": "", "reach": {}}
        line["labelled"] = not (
            study["data"].get("instance") or re.fullmatch(_AUTOMATIC_NAME, line["instance"])
        )
        line["groups"] = _in_cells(line["groups"], line["holdout"])
        line["inputs"], line["input_totals"] = _means_and_totals(line["inputs"], line["rows"])
        if record := Archive.read(row["content"]):
            line["choices"] = record.description["setup"]["changes"]
            if study["problem"]["template"] == "newsvendor" and line["best"] is not None:
                line["reach"] = _sold_out_counts(record.arrays)
            record.description["items"] = _item_names(record, study["data"])
            row["content"] = record.to_bytes()

    for adoption in rewriting(connection, "adoptions", usual_inputs=sa.JSON):
        for gauge in adoption["usual_inputs"]["gauges"] if adoption["usual_inputs"] else ():
            if gauge.get("true_mean") is None:
                gauge["true_mean"] = gauge["mean"]  # all that is known, though its extreme values were capped


def _in_cells(groups: dict[str, Any], share: float) -> dict[str, Any]:
    """Return a holdout's groups in format 3, where `cells` sum up the outcomes of people with the same chance.

    Everybody on an earlier list was held out with the chance `share`, so a group gets one cell, or none if it has no
    known outcome.
    """
    rewritten = {}
    for name, group in groups.items():
        size, chance = group.pop("size"), share if name == "held_out" else 1 - share
        cells = [group | {"chance": chance}] if group["known"] else []
        rewritten[name] = {"size": size, "known": group["known"], "cells": cells}
    return rewritten


def _means_and_totals(
    readings: dict[str, float], rows: int
) -> tuple[dict[str, float], dict[str, list[float]]]:
    """Split a list's stored input statistics into two dicts by name: the means, and each one's [sum, count].

    A drift warning quotes the latter. Where they were not stored, they are made from the mean and `rows`.
    """
    means = {name: one for name, one in readings.items() if not name.startswith(("sum ", "count "))}
    return means, {
        name: [readings.get(f"sum {name}", mean * rows), readings.get(f"count {name}", rows)]
        for name, mean in means.items()
        if name.startswith(("mean ", "spread "))
    }


def _item_names(record: Archive, data: dict[str, Any]) -> list[str]:
    """Return the names of a recorded list's items, which earlier formats did not store.

    They are the rows' keys without the instance's part, a wide file's item names, or else the rows' numbers.
    """
    keys, history, count = record.description["keys"], data.get("history"), record.arrays["offsets"][-1]
    if len(keys) != count:  # one row of a wide file
        return list(record.description["setup"]["items"])
    if history is not None:
        instance_parts = 0 if history.get("horizon") else 1
    elif data.get("item"):
        instance_parts = len(data.get("instance") or ())
    else:
        return [str(number) for number in range(1, count + 1)]
    return [key.split(" / ", instance_parts)[-1] for key in keys]


def _sold_out_counts(arrays: dict[str, np.ndarray]) -> dict[str, float]:
    """Return format 3's `reach` for a scored newsvendor list: counts of how its sales compare with its orders.

    Of `of` known sales, `at` equalled the order, `met` did so above zero, and `passed` exceeded it. With a baseline,
    `least_gain` and `most_gain` bound the gain over it, since demand is unknown where an item sold out.
    """
    known = ~np.isnan(sales := arrays["outcome.demands"].ravel())
    sales, orders = sales[known], arrays["decision"][known]
    underage, overage = arrays["item.underage"][known], arrays["item.overage"][known]
    places = next((n for n in range(6) if np.allclose(sales, sales.round(n), rtol=0, atol=1e-9)), 6)
    sold_out = np.abs(sales - orders) < 0.999 * 10.0**-places
    counts: dict[str, float] = {
        "of": sales.size,
        "at": int(sold_out.sum()),
        "met": int((sold_out & (sales > 0)).sum()),
        "passed": int((~sold_out & (sales > orders)).sum()),
    }
    if "baseline" not in arrays:
        return counts
    baseline = arrays["baseline"][known]

    def gain(if_sold_out: np.ndarray) -> float:
        excess = np.array([baseline, orders]) - np.where(sold_out, np.maximum(if_sold_out, sales), sales)
        theirs, ours = (np.where(excess > 0, overage, -underage) * excess).sum(axis=1)
        return float(theirs - ours)

    return counts | {
        "least_gain": gain(np.where(baseline > orders, baseline, sales)),
        "most_gain": gain(orders),
    }
