from core.examples.example import Example
from core.options.registry import Registry

EXAMPLES: Registry[Example] = Registry(
    {
        "programme": "core.examples.programme:EXAMPLE",
        "outreach": "core.examples.outreach:EXAMPLE",
        "reminders": "core.examples.offers:EXAMPLE",
        "call-list": "core.examples.call_list:EXAMPLE",
        "restaurant": "core.examples.restaurant:EXAMPLE",
        "hardware": "core.examples.hardware:EXAMPLE",
        "battery": "core.examples.battery:EXAMPLE",
        "shifts": "core.examples.shifts:EXAMPLE",
        "thornton": "core.examples.thornton:EXAMPLE",
        "knapsack": "core.examples.knapsack:EXAMPLE",
        "set-cover": "core.examples.set_cover:EXAMPLE",
        "cubic": "core.examples.cubic:EXAMPLE",
        "advertising": "core.examples.advertising:EXAMPLE",
        "portfolio": "core.examples.portfolio:EXAMPLE",
        "stocks": "core.examples.portfolio:STOCKS",
        "grid": "core.examples.pyepo:GRID",
        "pyepo-knapsack": "core.examples.pyepo:KNAPSACK",
        "tour": "core.examples.pyepo:TOUR",
    },
    group="dflboard.examples",
)
