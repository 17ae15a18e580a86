"""What our figures say of the talk's claims, in sentences."""

from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import StatisticsError, correlation

from core.papers.lodl.experiments import DOMAINS, FAMILIES, FEW_SAMPLES, OUR_PFL, TALK_SAMPLES
from core.papers.paper import Cell, select

COMPARED = ("pfl", "dfl", *FAMILIES)


def findings(cells: Sequence[Cell]) -> list[str]:
    checks = (_rankings, _against_pfl, _networks, _more_samples, _fit_and_quality)
    return [sentence for check in checks for sentence in check(cells)]


def conclusions(cells: Sequence[Cell]) -> list[str]:
    """Sum up the cells that were run, for a reader who does not know the talk."""
    said: list[str] = []
    for domain in (one.name for one in DOMAINS):
        quality = _values(cells, "1", problem=domain)
        if not {"pfl", *FAMILIES} <= quality.keys():
            continue
        ahead = sum(quality[family] > quality["pfl"] for family in FAMILIES)
        best = max(quality[family] for family in FAMILIES)
        sentence = (
            f"{domain.capitalize()}: {ahead} of {len(FAMILIES)} learned losses beat training for accuracy. "
            f"The best scores {best:.3f} against {quality['pfl']:.3f}"
        ) + ("." if said else ", where chance is 0 and hindsight 1.")
        if ours := _values(cells, "4", problem=domain).get(OUR_PFL):
            sentence += (
                f" With our network in place of the authors', training for accuracy scores {ours:.3f}."
            )
        said.append(sentence)
    return said


def _rankings(cells: Sequence[Cell]) -> Iterator[str]:
    for domain in (one.name for one in DOMAINS):
        found = [pair for pair in select(cells, table="1", problem=domain) if pair[0].label in COMPARED]
        if len(found) == len(COMPARED) and all(cell.published is not None for cell, _ in found):
            ours = _ranking({cell.label: value for cell, value in found})
            theirs = _ranking({cell.label: cell.published or 0.0 for cell, _ in found})
            yield f"On {domain} our order is {ours}. The talk's is {theirs}."


def _ranking(qualities: dict[str, float]) -> str:
    """Write the methods in order, as in "a > b = c". Those that agree to three decimals are equal."""
    rounded = {label: round(quality, 3) for label, quality in qualities.items()}
    levels = sorted(set(rounded.values()), reverse=True)
    return " > ".join(" = ".join(label for label in rounded if rounded[label] == level) for level in levels)


def _against_pfl(cells: Sequence[Cell]) -> Iterator[str]:
    for domain in (one.name for one in DOMAINS):
        found = select(cells, table="1b", problem=domain)
        paired = [
            (cell.label, gain, cell.sd / sqrt(cell.runs)) for cell, gain in found if cell.sd is not None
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


def _networks(cells: Sequence[Cell]) -> Iterator[str]:
    quality = _values(cells, "4", problem="advertising")
    if {"pfl", OUR_PFL} <= quality.keys():
        yield (
            f"The baseline on advertising depends on the network. pfl reaches {quality['pfl']:.3f} with the authors' "
            f"network, which ends in a ReLU, and {quality[OUR_PFL]:.3f} with ours on the same data."
        )


def _more_samples(cells: Sequence[Cell]) -> Iterator[str]:
    few, many = (_values(cells, "2b", setting={"samples": count}) for count in (FEW_SAMPLES, TALK_SAMPLES))
    if len(few) == len(many) == len(FAMILIES):
        better = sum(many[family] > few[family] for family in FAMILIES)
        yield (
            f"The talk finds that more samples are better. Our mean is higher with {TALK_SAMPLES:,} than with "
            f"{FEW_SAMPLES} for {better} of the {len(FAMILIES)} families."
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
    """Return our measured values, by method label, for a table's cells whose fields equal the keyword arguments."""
    return {cell.label: value for cell, value in select(cells, table=table, **keys)}
