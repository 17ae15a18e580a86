"""The talk's experiments as a suite."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from core.examples import advertising, portfolio
from core.suites.schema import Suite, parse_suite

Options: TypeAlias = Mapping[str, Any]

DEFAULT, OUR_PFL, UNTRAINED = "lodl, our default", "pfl, our network", "untrained"
FAMILIES = ("nn", "weighted_mse", "directed_weighted_mse", "quadratic", "directed_quadratic")
SAMPLERS = ("one", "two", "all", "model")
FEW_SAMPLES, ABLATION_SAMPLES, TALK_SAMPLES = 50, 500, 5_000
RECIPE = {"start": "random", "averaging": False}  # as in the talk. Our default differs in both
# As in the authors' code. With all 80 instances in a batch, an epoch is one step.
AUTHORS_TRAINING = {
    "predictor": advertising.PREDICTOR | {"rectified": True},
    "learning_rate": 1e-4,
    "batch_size": 80,
    "epochs": 5_000,
    "patience": 100,
}


@dataclass(frozen=True)
class Size:
    data_sets: int
    samples: int  # per instance, in the main table


@dataclass(frozen=True)
class Domain:
    name: str
    example: str
    full: Size
    quick: Size
    settings: Options = field(default_factory=dict)  # of the example's generator
    changes: Options = field(default_factory=dict)  # to its study
    predictor: str | Options = "linear"  # for the methods that have our defaults
    training: Options = field(default_factory=dict)  # for the talk's methods
    # The talk does not give its methods' options. These were chosen on other data sets, and are by label.
    tuned: Mapping[str, Options] = field(default_factory=dict)
    compared: tuple[str, ...] = ("dfl", *FAMILIES)  # with pfl
    more: tuple[Options, ...] = ()
    ablations: int = 0  # the data sets that have them
    title: str = ""  # in its studies' names, if that is not `name`


CUBIC = Domain(
    "cubic",
    "cubic",
    full=Size(5, TALK_SAMPLES),
    quick=Size(3, 1_000),
    # Half of all random lines slope the right way, and validation would keep them whatever the loss.
    # The talk's noise of 1 is in the benefits' own units, and their deviation is 1.54.
    tuned={family: {"learning_rate": 0.02, "start": "accurate", "noise": 0.65} for family in FAMILIES}
    | {"dfl": {"start": "accurate", "smoothing": 0.03}},
    more=tuple({"name": name, "label": f"{name}, our default"} for name in ("dfl", "sfge")),
)
ADVERTISING = Domain(
    "advertising",
    "advertising",
    settings={"noise_columns": 0, "scale": 0.3},
    full=Size(5, TALK_SAMPLES),
    quick=Size(2, TALK_SAMPLES),
    predictor=advertising.PREDICTOR,
    training=AUTHORS_TRAINING,
    tuned={family: {"floor": 0} for family in ("weighted_mse", "directed_weighted_mse", "quadratic")}
    | {family: {"learning_rate": 0.001} for family in ("nn", "directed_quadratic")}
    | {"dfl": {"learning_rate": 1e-3, "smoothing": 1.0}},
    more=(
        {"name": "pfl", "label": OUR_PFL},
        {"name": "pfl", "label": UNTRAINED, **AUTHORS_TRAINING, "epochs": 0},
    ),
    ablations=3,
    title="advertising in the authors' set-up",
)
PORTFOLIO = Domain(
    "portfolio",
    "portfolio",
    settings={"stocks": 50},
    changes={"problem": portfolio.PROBLEM | {"risk_aversion": 0.1, "risk": "correlation"}},
    full=Size(5, 1_000),
    quick=Size(3, 500),
    # The problem is smooth as it is.
    tuned={family: {"learning_rate": 0.02} for family in FAMILIES} | {"dfl": {"smoothing": 1e-6}},
)
NOISY_ADVERTISING = Domain(
    "noisy advertising",
    "advertising",
    full=Size(10, TALK_SAMPLES),
    quick=Size(2, 1_000),
    predictor=advertising.PREDICTOR,
    tuned={family: {"learning_rate": 0.01} for family in FAMILIES}
    | {"dfl": {"learning_rate": 0.002, "smoothing": 1.0}},
    title="advertising",
)
DOMAINS = (CUBIC, ADVERTISING, PORTFOLIO, NOISY_ADVERTISING)
# What the result on advertising depends on.
VARIATIONS = tuple(
    replace(
        ADVERTISING,
        name=name,
        title=f"advertising, {name}",
        settings={**ADVERTISING.settings, **change},
        full=Size(2, TALK_SAMPLES),
        quick=Size(1, 1_000),
        compared=("quadratic",),
        ablations=0,
    )
    for name, change in (
        ("larger rates", {"scale": 1.0}),
        ("smaller rates", {"scale": 0.08}),
        ("500 noise columns", {"noise_columns": 500}),
    )
)
DOMAIN_NAMES = {domain.title or domain.name: domain.name for domain in (*DOMAINS, *VARIATIONS)}  # by title


def suite(quick: bool) -> Suite:
    problems = [
        _problem(domain, seed, size.samples)
        for domain in (*DOMAINS, *VARIATIONS)
        for size in [domain.quick if quick else domain.full]
        for seed in range(size.data_sets)
    ]
    return parse_suite({"name": "LODL talk" + quick * " (quick)", "methods": ["pfl"], "problems": problems})


def variant(family: str, sampler: str, samples: int) -> str:
    """Return the label of a `lodl` run with this loss family, sampler and number of samples.

    With the talk's own sampler and number, it is just the family, as in the main table.
    """
    return family if (sampler, samples) == ("all", TALK_SAMPLES) else f"{family}, {sampler}, {samples}"


def _problem(domain: Domain, seed: int, samples: int) -> dict[str, Any]:
    methods: list[Options] = [
        {"name": "pfl", **domain.training},
        *(_method(domain, label, samples=samples) for label in domain.compared),
        {"name": "lodl", "label": DEFAULT},
        *domain.more,
        *(_ablations(domain) if seed < domain.ablations else ()),
    ]
    return {
        "example": domain.example,
        "name": domain.title or domain.name,
        "set": {**domain.settings, "seed": seed},
        "changes": {"random_range": [0, 1], **domain.changes},
        "methods": [{"predictor": domain.predictor, **method} for method in methods],
    }


def _ablations(domain: Domain) -> Iterator[Options]:
    variants = [*((sampler, ABLATION_SAMPLES) for sampler in SAMPLERS), ("all", FEW_SAMPLES)]
    for family in FAMILIES:
        for sampler, samples in variants:
            yield _method(domain, family, sampler, samples) | {"label": variant(family, sampler, samples)}


def _method(domain: Domain, label: str, sampler: str = "all", samples: int = TALK_SAMPLES) -> dict[str, Any]:
    """The `[[methods]]` table of one run. `label` is "dfl" or a family of `lodl`."""
    lodl = {"name": "lodl", "family": label, "sampler": sampler, "samples": samples, "noise": 1.0}
    method = {"name": "dfl"} if label == "dfl" else lodl
    return {**method, "label": label, **RECIPE, **domain.training, **domain.tuned[label]}
