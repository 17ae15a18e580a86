"""What `auto` tried and chose, in plain words."""

from collections.abc import Mapping, Sequence

from core.arrays import Floats
from core.methods.auto.candidates import Candidate


def report(
    offered: Sequence[Candidate],
    trained: Sequence[Candidate],
    regrets: Sequence[float],
    weights: Floats,
    failures: Mapping[str, Exception],
    judged_on: int,
) -> tuple[str, ...]:
    """The notes for the Study page: what was chosen, and then a line for each candidate.

    `regrets` are those of `trained`, and then the blend's.
    """
    shares = sorted(zip(weights, (one.title for one in trained), strict=True), reverse=True)
    chosen = [f"{title} ({weight:.0%})" for weight, title in shares if weight > 0]
    choice = f"a blend of {', '.join(chosen[:-1])} and {chosen[-1]}" if len(chosen) > 1 else shares[0][1]
    lines = [
        f"It chose {choice}. That had a regret of {_figure(regrets[-1])} on {judged_on:,} past decisions, each made "
        "by models that had not learned from it. Alone, the candidates had:"
    ]
    by_regret = sorted(zip(regrets, (one.title for one in trained), strict=False))
    lines += [f"{_figure(regret)} for {title}" for regret, title in by_regret]
    for one in offered:
        if one.name in failures:
            lines.append(f"No result for {one.title}, which failed: {failures[one.name]}")
        elif one not in trained:
            why = "what it starts from failed" if failures.keys() & set(one.needs) else "the time ran out"
            lines.append(f"No result for {one.title}, since {why}")
    return tuple(lines)


def _figure(regret: float) -> str:
    return f"{regret:,.0f}" if regret >= 1_000 else f"{regret:.3g}"
