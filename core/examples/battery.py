"""Tomorrow's schedule for a battery, from nothing but a year of real hourly prices."""

from importlib.resources import files

from core.examples.example import Example

EXAMPLE = Example(
    title="Battery: tomorrow's schedule",
    summary=(
        "A year of real hourly electricity prices in Germany. When should a battery of 1 MW and 2 MWh buy and "
        "sell tomorrow, before the prices are known?"
    ),
    credit="German day-ahead prices of 2024, in €/MWh. Bundesnetzagentur | SMARD.de, CC BY 4.0.",
    study={
        "name": "Battery on German prices",
        "seeds": 3,
        "data": {
            "features": "prices.csv",
            "instance": "time",
            "history": {"horizon": "day", "timezone": "Europe/Berlin"},
        },
        "split": {"fractions": [0.6, 0.15, 0.25]},
        "problem": {"template": "battery", "prices": "price", "power": 1, "energy": 2},
        "methods": [{"name": "simple"}, {"name": "pfl"}, {"name": "spo+"}, {"name": "sfge"}],
        "brief": {"units": "euros of profit", "period": "week", "per_period": 7},
    },
    data=lambda: {"prices.csv": files(__package__).joinpath("data/germany_2024.csv").read_bytes()},
)
