"""The talk's experiments as studies: one for each domain and generated data set."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

from core.examples import advertising, cubic, portfolio
from core.papers.paper import Experiment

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
    seconds: float  # per data set, on one core


@dataclass(frozen=True)
class Domain:
    name: str
    generate: Callable[[int], Any]
    tables: Options
    full: Size
    quick: Size
    predictor: str | Options = "linear"  # for the methods that have our defaults
    training: Options = field(default_factory=dict)  # for the talk's methods
    # The talk does not give its methods' options. These were chosen on other data sets, and are by label.
    tuned: Mapping[str, Options] = field(default_factory=dict)
    compared: tuple[str, ...] = ("dfl", *FAMILIES)  # with pfl
    more: tuple[Options, ...] = ()
    ablations: int = 0  # the data sets that have them
    title: str = ""  # in its studies' names, if that is not `name`


def _advertising(noise_columns: int = 0, scale: float = 0.3) -> Callable[[int], Any]:
    return partial(advertising.generate, noise_columns=noise_columns, scale=scale)


CUBIC = Domain(
    "cubic",
    cubic.generate,
    cubic.TABLES,
    full=Size(5, TALK_SAMPLES, 55),
    quick=Size(3, 1_000, 12),
    # Half of all random lines slope the right way, and validation would keep them whatever the loss.
    # The talk's noise of 1 is in the benefits' own units, and their deviation is 1.54.
    tuned={family: {"learning_rate": 0.02, "start": "accurate", "noise": 0.65} for family in FAMILIES}
    | {"dfl": {"start": "accurate", "smoothing": 0.03}},
    more=tuple({"name": name, "label": f"{name}, our default"} for name in ("dfl", "sfge")),
)
ADVERTISING = Domain(
    "advertising",
    _advertising(),
    advertising.TABLES,
    full=Size(5, TALK_SAMPLES, 85),
    quick=Size(2, TALK_SAMPLES, 105),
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
    portfolio.generate,
    portfolio.TABLES | {"problem": portfolio.PROBLEM | {"risk_aversion": 0.1, "risk": "correlation"}},
    full=Size(5, 1_000, 20),
    quick=Size(3, 500, 12),
    # The problem is smooth as it is.
    tuned={family: {"learning_rate": 0.02} for family in FAMILIES} | {"dfl": {"smoothing": 1e-6}},
)
NOISY_ADVERTISING = Domain(
    "noisy advertising",
    advertising.generate,
    advertising.TABLES,
    full=Size(10, TALK_SAMPLES, 20),
    quick=Size(2, 1_000, 8),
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
        generate=generate,
        full=Size(2, TALK_SAMPLES, seconds),
        quick=Size(1, 1_000, seconds),
        compared=("quadratic",),
        ablations=0,
    )
    for name, generate, seconds in (
        ("larger rates", _advertising(scale=1.0), 40),
        ("smaller rates", _advertising(scale=0.08), 35),
        ("500 noise columns", _advertising(noise_columns=500), 10),
    )
)


def experiments(quick: bool) -> list[Experiment]:
    return [
        _experiment(domain, seed, quick)
        for domain in (*DOMAINS, *VARIATIONS)
        for seed in range((domain.quick if quick else domain.full).data_sets)
    ]


def variant(family: str, sampler: str, samples: int) -> str:
    """Return the label of a `lodl` run with this loss family, sampler and number of samples.

    With the talk's own sampler and number, it is just the family, as in the main table.
    """
    return family if (sampler, samples) == ("all", TALK_SAMPLES) else f"{family}, {sampler}, {samples}"


def _experiment(domain: Domain, seed: int, quick: bool) -> Experiment:
    size = domain.quick if quick else domain.full
    methods: list[Options] = [
        {"name": "pfl", **domain.training},
        *(_method(domain, label, samples=size.samples) for label in domain.compared),
        {"name": "lodl", "label": DEFAULT},
        *domain.more,
        *(_ablations(domain) if seed < domain.ablations else ()),
    ]
    name = f"LODL talk{' (quick)' if quick else ''}: {domain.title or domain.name}, simulated data set {seed + 1}"
    contents = {
        "name": name,
        "seeds": [seed],
        "random_range": [0, 1],
        **domain.tables,
        "methods": [{"predictor": domain.predictor, **method} for method in methods],
    }
    return Experiment(domain.name, contents, partial(domain.generate, seed), size.seconds)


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
