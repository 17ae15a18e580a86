"""The test regret of `auto` with and without a pretrained forecaster, and of Chronos-2 alone, on one split."""

from collections.abc import Iterator

from benchmarks.decisions.ours import mean_regret
from benchmarks.decisions.problems import REAL
from benchmarks.decisions.rivals import critical_ratio
from benchmarks.measure import table
from core.methods import chronos


def rows() -> Iterator[list[str]]:
    """Chronos-2 gives the right quantile, or else its median. It sees no column but the target."""
    for name, benchmark in REAL.items():
        if "history" in (case := benchmark.case()).tables["data"]:
            prepared = case.prepared()
            test = prepared.tasks()[2]
            alone = chronos.at_levels(chronos.quantiles(test.features), critical_ratio(prepared) or 0.5)
            ours = (mean_regret(prepared, "auto", {"pretrained": used}) for used in (False, True))
            yield [name, *(f"{regret:.4g}" for regret in (test.regret(alone[:, None]).mean(), *ours))]


if __name__ == "__main__":
    table("Mean test regret", ["Problem", "Chronos-2", "`auto`", "`auto`, pretrained"], rows())
