"""A real randomised trial: a small payment for collecting the result of an HIV test."""

import pandas as pd

from core.examples.example import Example

NAMES = {"any": "paid", "got": "collected_result", "distvct": "distance_km", "age": "age"}


def _people() -> dict[str, pd.DataFrame]:
    from causaldata import thornton_hiv

    people = thornton_hiv.load_pandas().data.dropna(subset=["any", "got"])
    # The size of the payment is part of the treatment, and the test's result was not known beforehand.
    return {"people.csv": people[list(NAMES)].rename(columns=NAMES)}


EXAMPLE = Example(
    title="A real trial: whom to offer an incentive",
    summary=(
        "In a randomised trial in Malawi, a small payment made people more likely to collect an HIV test's result. "
        "With payments for a third of them, does it matter who gets one?"
    ),
    credit="Rebecca Thornton (2008), The Demand for, and Impact of, Learning HIV Status, from the causaldata package.",
    study={
        "name": "Incentives in Malawi (Thornton 2008)",
        "seeds": 3,
        "data": {"features": "people.csv", "cohort_size": 30},
        "split": {"kind": "folds"},
        "problem": {
            "template": "top_k",
            "benefits": {"treatment": "paid", "outcome": "collected_result"},
            "k": 10,
        },
        "methods": [
            {"name": "rule", "column": "distance_km", "label": "Farthest first"},
            {"name": "pfl", "label": "Simple forecast"},
            {"name": "sfge", "label": "Trained on decisions"},
        ],
        "brief": {"units": "people who collect their result", "period": "campaign", "per_period": 100},
    },
    data=_people,
    package="causaldata",
)
