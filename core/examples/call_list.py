"""Whom to offer a care programme, on real data: the people who will see a doctor most often next year."""

import gzip
from importlib.resources import files

from core.examples.example import Example

EXAMPLE = Example(
    title="Call list: next year's frequent patients",
    summary=(
        "Real records of 5,639 people. Pick the 5 in 100 who will see a doctor most often next year. "
        "Does any model beat the rule of most visits this year?"
    ),
    credit="The RAND Health Insurance Experiment, as shipped in statsmodels, reshaped and renamed. Public domain.",
    study={
        "name": "Call list (RAND Health Insurance Experiment)",
        "seeds": 3,
        "data": {
            "features": "people.csv",
            "item": ["person", "study_year"],
            "cohort_size": 100,
            "exclude": ["next_medical_cost", "next_admissions"],
        },
        "split": {"kind": "folds", "group": "person"},
        "problem": {"template": "top_k", "benefits": "next_doctor_visits", "k": 5},
        "methods": [
            {"name": "rule", "column": "doctor_visits", "label": "Most visits this year"},
            {"name": "pfl", "label": "Simple forecast"},
            {"name": "sfge", "label": "Trained on decisions"},
        ],
        "brief": {"units": "doctor visits among the people listed", "period": "year", "per_period": 10},
    },
    data=lambda: {
        "people.csv": gzip.decompress(files(__package__).joinpath("data/rand_hie.csv.gz").read_bytes())
    },
)
