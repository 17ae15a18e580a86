"""The talk's experiments as studies: one for each domain and generated data set."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from core.examples import advertising, cubic, portfolio
from core.papers.lodl import published
from core.papers.paper import Experiment

DEFAULT = "lodl, our default"
SAMPLERS = (*published.SAMPLERS, "model")
TALK_SAMPLES, ABLATION_SAMPLES = 5_000, 500
PORTFOLIO = {"template": "portfolio", "returns": "return", "risk_aversion": 0.1, "risk": "correlation"}
# The talk trains every predictor from random weights. Our default starts from the fit to squared error.
RECIPE = {"start": "random", "averaging": False}

# For a full run and then a quick one: data sets, samples per instance, and seconds per data set on one core.
SIZES = {
    "cubic": ((5, TALK_SAMPLES, 60), (2, 1_000, 15)),
    "advertising": ((10, TALK_SAMPLES, 80), (2, TALK_SAMPLES, 60)),
    "portfolio": ((5, 1_000, 60), (2, 200, 20)),
}


def experiments(quick: bool) -> list[Experiment]:
    return [
        _experiment(domain, seed, quick) for domain, sizes in SIZES.items() for seed in range(sizes[quick][0])
    ]


def variant(family: str, sampler: str, samples: int) -> str:
    """The label of a run of the ablations. One of them is the main table's."""
    return family if (sampler, samples) == ("all", TALK_SAMPLES) else f"{family}, {sampler}, {samples}"


def _experiment(domain: str, seed: int, quick: bool) -> Experiment:
    _, samples, seconds = SIZES[domain][quick]
    generator = {"cubic": cubic, "advertising": advertising, "portfolio": portfolio}[domain]
    predictor = advertising.PREDICTOR if domain == "advertising" else "linear"
    methods = [
        {"name": "pfl"},
        {"name": "dfl", **RECIPE},
        *(_lodl(family, "all", samples) | {"label": family} for family in published.FAMILIES),
        {"name": "lodl", "label": DEFAULT},
        *(_ablations() if domain == "advertising" else ()),
    ]
    contents = {
        "name": f"LODL talk{' (quick)' if quick else ''}: {domain}, simulated data set {seed + 1}",
        "seeds": [seed],
        "random_range": [0, 1],
        **generator.TABLES,
        **({"problem": PORTFOLIO} if domain == "portfolio" else {}),
        "methods": [method | {"predictor": predictor} for method in methods],
    }
    return Experiment(domain, contents, partial(generator.generate, seed), seconds)


def _ablations() -> Iterator[dict[str, Any]]:
    variants = [*((sampler, ABLATION_SAMPLES) for sampler in SAMPLERS), ("all", published.SAMPLES[0])]
    return (_lodl(family, *each) for family in published.FAMILIES for each in variants)


def _lodl(family: str, sampler: str, samples: int) -> dict[str, Any]:
    options = {"family": family, "sampler": sampler, "samples": samples, "noise": 1.0, **RECIPE}
    return {"name": "lodl", "label": variant(family, sampler, samples), **options}
