"""What our figures say of the paper's claims, in sentences."""

from collections.abc import Iterator, Sequence
from itertools import product

from core.errors import counted
from core.papers.paper import Cell, select
from core.papers.sfge.cells import SAA_TABLES
from core.papers.sfge.experiments import BENCHMARKS, CALIBRATED, PENALTIES

REGRET = "relative_regret"
SAA_NAMES = {"saa": "SAA", CALIBRATED: "our calibrated SAA"}


def findings(cells: Sequence[Cell]) -> list[str]:
    return [*_sfge_regrets(cells), *_saa_against_sfge(cells)]


def _sfge_regrets(cells: Sequence[Cell]) -> Iterator[str]:
    claims: dict[str, dict[str, bool]] = {}
    for benchmark, penalty in product(BENCHMARKS, PENALTIES):
        found = select(cells, table=benchmark.table, setting={"penalty": penalty}, metric=REGRET)
        by_label = {cell.label: (cell, value) for cell, value in found}
        if not {"sfge", benchmark.baseline} <= by_label.keys():
            continue
        (cell, ours), (_, baseline) = by_label["sfge"], by_label[benchmark.baseline]
        mean, sd = cell.published or 0.0, cell.published_sd or 0.0
        for claim, holds in (
            ("below our prediction-focused baseline's", ours < baseline),
            ("at most the paper's mean plus one sd", ours <= mean + sd),
            ("below the paper's mean", ours < mean),
        ):
            claims.setdefault(claim, {})[f"{benchmark.name} at penalty {penalty}"] = holds
    for claim, places in claims.items():
        misses = [place for place, holds in places.items() if not holds]
        exceptions = f" It is not on {', '.join(misses)}." if misses else ""
        share = f"{len(places) - len(misses)} of {len(places)} cells"
        yield f"The relative regret of our default sfge is {claim} in {share}.{exceptions}"


def _saa_against_sfge(cells: Sequence[Cell]) -> Iterator[str]:
    """Say how many scenarios each SAA needs to do as well as SFGE, and how long the paper's version then takes."""
    for table, penalty, (label, name) in product(SAA_TABLES, PENALTIES, SAA_NAMES.items()):
        panel = [
            cell
            for cell in cells
            if (cell.table, cell.setting) == (table, {"penalty": penalty}) and cell.label in ("sfge", label)
        ]
        regrets = select(panel, metric=REGRET)
        if len(regrets) < 2 or len(regrets) < sum(cell.metric == REGRET for cell in panel):
            continue
        (_, target), *saa = regrets
        cell, regret = next(((cell, regret) for cell, regret in saa if regret <= target), saa[-1])
        outcome = "matches sfge with" if regret <= target else "does not match sfge even with"
        timed = select(panel, metric="runtime_multiple", scenarios=cell.scenarios)
        yield (
            f"On {cell.problem}, at penalty {penalty}, {name} {outcome} {counted(cell.scenarios or 0, 'scenario')} "
            f"({regret:.3f} against {target:.3f})"
            + (f", at {timed[0][1]:,.1f} times the time per decision." if timed else ".")
            + (f" {cell.unproven} of those solves stopped at the time limit." if cell.unproven else "")
        )
