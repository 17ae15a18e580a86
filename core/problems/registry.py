"""The templates by name: the built-in ones, and those of plug-ins."""

from core.options.registry import Registry
from core.problems.template import Template

TEMPLATES: Registry[type[Template]] = Registry(
    {
        "top_k": "core.problems.top_k:TopK",
        "knapsack": "core.problems.knapsack:Knapsack",
        "outreach": "core.problems.outreach:Outreach",
        "offers": "core.problems.offers:Offers",
        "newsvendor": "core.problems.newsvendor:Newsvendor",
        "inventory": "core.problems.inventory:Inventory",
        "set_cover": "core.problems.set_cover:SetCover",
        "battery": "core.problems.battery:Battery",
        "shifts": "core.problems.shifts:Shifts",
        "assignment": "core.problems.assignment:Assignment",
        "dispatch": "core.problems.assignment:Dispatch",
        "shortest_path": "core.problems.shortest_path:ShortestPath",
        "tour": "core.problems.tour:Tour",
        "portfolio": "core.problems.portfolio:Portfolio",
        "advertising": "core.problems.advertising:Advertising",
        "custom": "core.problems.custom:Custom",
    },
    group="dflboard.templates",
)
