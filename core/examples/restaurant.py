"""Tomorrow's orders for a real restaurant, from nothing but its dates and demands."""

from importlib.resources import files

from core.examples.example import Example

EXAMPLE = Example(
    title="Restaurant: tomorrow's orders",
    summary=(
        "Two years of a real restaurant's demand for seven ingredients. A portion short costs nine times as much "
        "as a portion thrown away. How much should it order?"
    ),
    credit="The Yaz restaurant in Stuttgart, from the ddop2 package, dates and demands only. Apache-2.0.",
    study={
        "name": "Restaurant orders (Yaz)",
        "seeds": 3,
        "data": {"features": "demand.csv", "instance": "date", "history": {}},
        "split": {"fractions": [0.65, 0.1, 0.25]},
        "problem": {
            "template": "newsvendor",
            "demands": ["calamari", "fish", "shrimp", "chicken", "koefte", "lamb", "steak"],
            "underage": 9,
            "overage": 1,
        },
        "methods": [
            {"name": "simple"},
            {"name": "quantile"},
            {"name": "pfl"},
            {"name": "saa"},
            {"name": "sfge"},
        ],
        "brief": {"period": "week", "per_period": 7},
    },
    data=lambda: {"demand.csv": files(__package__).joinpath("data/yaz.csv").read_bytes()},
)
