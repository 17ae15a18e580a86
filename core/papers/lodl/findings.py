"""What our figures say of the talk's claims, in sentences."""

from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import StatisticsError, correlation

from core.papers.lodl.published import DOMAINS, FAMILIES, MAIN, SAMPLES
from core.papers.paper import Cell


def findings(cells: Sequence[Cell]) -> list[str]:
    run = [cell for cell in cells if cell.value is not None]
    return [*_orders(run), *_against_pfl(run), *_more_samples(run), *_fit_and_quality(run)]


def _orders(cells: Sequence[Cell]) -> Iterator[str]:
    for position, domain in enumerate(DOMAINS):
        ours = _values(cells, "1", problem=domain)
        if MAIN.keys() <= ours.keys():
            theirs = {label: figures[position][0] for label, figures in MAIN.items()}
            mine = {label: ours[label] for label in MAIN}
            yield f"On {domain} our order is {_order(mine)}. The talk's is {_order(theirs)}."


def _order(qualities: dict[str, float]) -> str:
    """Best first, with the methods that agree to three decimals as equals."""
    rounded = {label: round(quality, 3) for label, quality in qualities.items()}
    levels = sorted(set(rounded.values()), reverse=True)
    return " > ".join(" = ".join(label for label in rounded if rounded[label] == level) for level in levels)


def _against_pfl(cells: Sequence[Cell]) -> Iterator[str]:
    for domain in DOMAINS:
        paired = [
            (cell.label, cell.value, cell.sd / sqrt(cell.runs))
            for cell in cells
            if (cell.table, cell.problem) == ("1b", domain) and cell.value is not None and cell.sd is not None
        ]
        ahead = [
            f"{label} (by {gain:.3f}, standard error {error:.3f})"
            for label, gain, error in paired
            if gain > 2 * error
        ]
        if ahead:
            yield f"On {domain} these beat pfl by more than two standard errors: {'; '.join(ahead)}."
        elif paired:
            yield f"On {domain} no method beats pfl by more than two standard errors."


def _more_samples(cells: Sequence[Cell]) -> Iterator[str]:
    few, many = (_values(cells, "2b", setting={"samples": count}) for count in (SAMPLES[0], SAMPLES[-1]))
    if len(few) == len(many) == len(FAMILIES):
        better = sum(many[family] > few[family] for family in FAMILIES)
        yield (
            f"The talk finds that more samples are better. Our mean is higher with {SAMPLES[-1]:,} than with "
            f"{SAMPLES[0]} for {better} of the {len(FAMILIES)} families."
        )


def _fit_and_quality(cells: Sequence[Cell]) -> Iterator[str]:
    metrics = ("decision_quality", "empirical_error", "gaussian_error")
    quality, *errors = (list(_values(cells, "3", metric=metric).values()) for metric in metrics)
    if len(quality) < len(FAMILIES):
        return
    try:
        empirical, gaussian = (correlation(quality, error) for error in errors)
    except StatisticsError:  # one of them is the same for every family
        return
    yield (
        "The talk finds that decision quality falls with a loss's error on the predictions met in training, and "
        f"not with its error on Gaussian samples. Over our {len(quality)} families the correlations are "
        f"{empirical:+.2f} and {gaussian:+.2f}."
    )


def _values(cells: Sequence[Cell], table: str, **keys: object) -> dict[str, float]:
    """By label, for the cells of a table that have these keys."""
    return {
        cell.label: cell.value
        for cell in cells
        if cell.table == table
        and cell.value is not None
        and all(getattr(cell, key) == wanted for key, wanted in keys.items())
    }
