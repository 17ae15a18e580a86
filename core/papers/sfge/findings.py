"""What our figures say of the paper's claims, in sentences."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

from core.errors import counted
from core.papers.paper import Cell, select
from core.papers.sfge.cells import SAA_TABLES
from core.papers.sfge.experiments import BENCHMARKS, CALIBRATED, PENALTIES

REGRET = "relative_regret"
SAA_NAMES = {"saa": "SAA", CALIBRATED: "our calibrated SAA"}
_BASELINE, _PAPER = "below our prediction-focused baseline's", "below the paper's mean"


def findings(cells: Sequence[Cell]) -> list[str]:
    return [*_sfge_regrets(cells), *_saa_against_sfge(cells)]


def conclusions(cells: Sequence[Cell]) -> list[str]:
    """Return up to two plain summaries of our results: SFGE against training for accuracy, and against SAA."""
    said = []
    if claims := _claims(cells):
        said.append(
            f"Training for the decision with SFGE beats training for accuracy in {_share(claims[_BASELINE].values())} "
            f"settings. Its regret is below the paper's figure in {_share(claims[_PAPER].values())}, but our "
            "simulated data is not the paper's, and in places easier."
        )
    matched = {
        label: [min(regret for _, regret in saa) <= target for _, _, target, saa in _saa_panels(cells, label)]
        for label in SAA_NAMES
    }
    if all(matched.values()):
        said.append(
            f"Planning for many scenarios (SAA), as the paper does it, catches up with SFGE in "
            f"{_share(matched['saa'])} settings. Our calibrated version does in {_share(matched[CALIBRATED])}."
        )
    return said


def _share(holds: Collection[bool]) -> str:
    return f"{sum(holds)} of {len(holds)}"


def _claims(cells: Sequence[Cell]) -> dict[str, dict[str, bool]]:
    """Check our SFGE's regret against our baseline's and the paper's figures, for each problem and penalty run.

    The result is {claim: {"knapsack 50 at penalty 5": whether it holds}}.
    """
    claims: dict[str, dict[str, bool]] = {}
    for benchmark, penalty in product(BENCHMARKS, PENALTIES):
        found = select(cells, table=benchmark.table, setting={"penalty": penalty}, metric=REGRET)
        by_label = {cell.label: (cell, value) for cell, value in found}
        if not {"sfge", benchmark.baseline} <= by_label.keys():
            continue
        (cell, ours), (_, baseline) = by_label["sfge"], by_label[benchmark.baseline]
        mean, sd = cell.published or 0.0, cell.published_sd or 0.0
        for claim, holds in (
            (_BASELINE, ours < baseline),
            ("at most the paper's mean plus one sd", ours <= mean + sd),
            (_PAPER, ours < mean),
        ):
            claims.setdefault(claim, {})[f"{benchmark.name} at penalty {penalty}"] = holds
    return claims


def _sfge_regrets(cells: Sequence[Cell]) -> Iterator[str]:
    for claim, places in _claims(cells).items():
        misses = [place for place, holds in places.items() if not holds]
        exceptions = f" It is not on {', '.join(misses)}." if misses else ""
        yield f"The relative regret of our default sfge is {claim} in {_share(places.values())} cells.{exceptions}"


def _saa_panels(
    cells: Sequence[Cell], label: str
) -> Iterator[tuple[int, list[Cell], float, list[tuple[Cell, float]]]]:
    """Yield the results that compare SFGE with the sample average approximation (SAA) method `label`.

    Each problem and penalty that was run in full gives the penalty, the two methods' cells, the regret of SFGE, and
    SAA's (cell, regret) for each number of scenarios.
    """
    for table, penalty in product(SAA_TABLES, PENALTIES):
        panel = [
            cell
            for cell in cells
            if (cell.table, cell.setting) == (table, {"penalty": penalty}) and cell.label in ("sfge", label)
        ]
        regrets = select(panel, metric=REGRET)
        if len(regrets) >= max(2, sum(cell.metric == REGRET for cell in panel)):
            yield penalty, panel, regrets[0][1], regrets[1:]


def _saa_against_sfge(cells: Sequence[Cell]) -> Iterator[str]:
    """Say how many scenarios each SAA needs to do as well as SFGE, and how long the paper's version then takes."""
    for label, name in SAA_NAMES.items():
        for penalty, panel, target, saa in _saa_panels(cells, label):
            cell, regret = next(((cell, regret) for cell, regret in saa if regret <= target), saa[-1])
            outcome = "matches sfge with" if regret <= target else "does not match sfge even with"
            timed = select(panel, metric="runtime_multiple", scenarios=cell.scenarios)
            yield (
                f"On {cell.problem}, at penalty {penalty}, {name} {outcome} "
                f"{counted(cell.scenarios or 0, 'scenario')} ({regret:.3f} against {target:.3f})"
                + (f", at {timed[0][1]:,.1f} times the time per decision." if timed else ".")
                + (f" {cell.unproven} of those solves stopped at the time limit." if cell.unproven else "")
            )
