"""One list from 100,000 simulated people, beside HiGHS's interior-point solve of its linear relaxation."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from benchmarks.measure import duration, figure, table, timed
from core.examples import offers as clinic
from core.problems.batch import Parameters
from core.problems.offers import Offers
from core.problems.outreach import Outreach
from core.problems.template import Setup

PEOPLE = 100_000
AREAS = {"rural": 0.25, "remote": 0.2, "town": 0.55}


def calls(tied: bool) -> tuple[Outreach, Parameters]:
    rng = np.random.default_rng(0)
    benefits, costs = rng.normal(1, 1, PEOPLE), rng.uniform(0.5, 1.5, PEOPLE)
    groups = rng.choice(len(AREAS), PEOPLE, p=list(AREAS.values()))
    per_item = {"benefits": benefits.round() if tied else benefits, "costs": costs, "groups": groups}
    template = Outreach.model_validate(
        {"budget": 1, "groups": "area", "quotas": {"rural": 0.4, "remote": 0.3}}
    )
    return template, Parameters(
        np.array([0, PEOPLE]), per_item, {"budget": np.array([0.2 * PEOPLE])}, tuple(AREAS)
    )


def offers(tied: bool, **rules: Any) -> tuple[Offers, Parameters]:
    known = clinic.patients(PEOPLE, seed=0)
    benefits = clinic.true_effects(known) + np.random.default_rng(0).normal(0, 0.02, (PEOPLE, 3))
    per_item = {
        "benefits": benefits.round(1) if tied else benefits,
        "costs": np.column_stack([np.full(PEOPLE, 0.2), np.full(PEOPLE, 3.0), known["visit_cost"]]),
        "groups": (known["area"] == "town").to_numpy(np.int64),
    }
    terms = {"costs": dict.fromkeys(clinic.OFFERS, "cost"), "budget": 1, "groups": "area"}
    template = Offers.model_validate(terms | rules)
    shared = {"budget": np.array([2.0 * PEOPLE]), "most": np.array([template.bound_to("most")], dtype=float)}
    return template, Parameters(np.array([0, PEOPLE]), per_item, shared, ("rural", "town"))


def row(name: str, template: Outreach | Offers, crowd: Parameters) -> list[str]:
    """The rules are `rows @ gets <= sides`, where `gets` has a 1 or 0 for each person and offer."""
    benefits, width = crowd["benefits"].ravel(), crowd["costs"].size // PEOPLE
    shared = [(crowd["costs"].ravel(), crowd["budget"][0])]
    for group, share in template.quotas.items():
        shared.append((np.repeat(share - (crowd["groups"] == crowd.labels.index(group)), width), 0))
    for offer, most in template.most.items() if width > 1 else ():
        shared.append((np.tile(np.array(clinic.OFFERS) == offer, PEOPLE), most))
    rows = sparse.vstack(
        [sparse.kron(sparse.eye(PEOPLE), np.ones((1, width))), np.array([one for one, _ in shared])]
    )
    sides, problem = np.append(np.ones(PEOPLE), [side for _, side in shared]), template.build(Setup())
    problem.solve(crowd)  # loads the kernels
    seconds, decisions = timed(problem.solve, crowd)
    if (rows @ (gets := problem.slope(decisions).ravel()) > sides * (1 + 1e-9) + 1e-6).any():
        raise SystemExit(f"{name}: the list breaks a rule.")
    theirs, relaxed = timed(lambda: linprog(-benefits, rows, sides, method="highs-ipm"))
    gaps = (f"{gap:.1e}" for gap in (1 + gets @ benefits / relaxed.fun, decisions.gap[0]))
    return [name, duration(theirs), duration(seconds), f"{figure(theirs / seconds)}×", *gaps]


if __name__ == "__main__":
    lists = {
        "Calls with two quotas": calls(tied=False),
        "The same with tied benefits": calls(tied=True),
        "Three offers": offers(tied=False),
        "The same, tied, with a quota and most": offers(
            True, quotas={"rural": 0.45}, most={"visit": PEOPLE // 50}
        ),
    }
    columns = ["List", "HiGHS", "dflboard", "Faster by", "Below its bound", "Stated gap"]
    table("One long list", columns, (row(name, *one) for name, one in lists.items()))
