"""What our figures say of the paper's claims, in sentences."""

from collections.abc import Iterator, Sequence

from core.papers.paper import Cell
from core.papers.sfge.cells import FIGURES
from core.papers.sfge.published import PENALTIES, PUBLISHED


def findings(cells: Sequence[Cell]) -> list[str]:
    run = [cell for cell in cells if cell.value is not None]
    sampled = (_matching(run, name, penalty) for name in FIGURES for penalty in PENALTIES)
    return [*_regrets(run), *filter(None, sampled)]


def _regrets(cells: Sequence[Cell]) -> Iterator[str]:
    claims: dict[str, dict[str, bool]] = {}
    for published in PUBLISHED:
        for penalty, (mean, sd) in zip(PENALTIES, published.sfge["relative_regret"], strict=True):
            panel = _panel(cells, published.table, penalty)
            ours, baseline = (
                panel.get((label, None, "relative_regret")) for label in ("sfge", published.baseline)
            )
            if ours is None or baseline is None:
                continue
            for claim, holds in (
                ("below our prediction-focused baseline's", ours < baseline),
                ("at most the paper's mean plus one sd", ours <= mean + sd),
                ("below the paper's mean", ours < mean),
            ):
                claims.setdefault(claim, {})[f"{published.problem} at penalty {penalty}"] = holds
    for claim, places in claims.items():
        misses = [place for place, holds in places.items() if not holds]
        exceptions = f" It is not on {', '.join(misses)}." if misses else ""
        share = f"{len(places) - len(misses)} of {len(places)} cells"
        yield f"The relative regret of our default sfge is {claim} in {share}.{exceptions}"


def _matching(cells: Sequence[Cell], figure: str, penalty: int) -> str | None:
    """The fewest scenarios with which SAA does as well as SFGE, and their cost."""
    (problem, counts), panel = FIGURES[figure], _panel(cells, figure, penalty)
    target = panel.get(("sfge", None, "relative_regret"))
    if target is None or any(("saa", count, "runtime_multiple") not in panel for count in counts):
        return None
    regrets = {count: panel["saa", count, "relative_regret"] for count in counts}
    count = next((count for count in counts if regrets[count] <= target), counts[-1])
    outcome = "matches sfge with" if regrets[count] <= target else "does not match sfge even with"
    place = (figure, {"penalty": penalty}, count)
    stopped = max(cell.unproven for cell in cells if (cell.table, cell.setting, cell.scenarios) == place)
    return (
        f"On {problem}, at penalty {penalty}, SAA {outcome} {count} scenario{'s' * (count > 1)} "
        f"({regrets[count]:.3f} against {target:.3f}), at {panel['saa', count, 'runtime_multiple']:,.1f} times "
        "the time per decision."
        + (f" {stopped} of those solves stopped at the time limit." if stopped else "")
    )


def _panel(cells: Sequence[Cell], table: str, penalty: int) -> dict[tuple[str, int | None, str], float]:
    return {
        (cell.label, cell.scenarios, cell.metric): cell.value
        for cell in cells
        if (cell.table, cell.setting) == (table, {"penalty": penalty}) and cell.value is not None
    }
