"""What `auto` tried and chose, for the Study page."""

from collections.abc import Iterator, Mapping, Sequence

from core.arrays import Floats
from core.errors import counted
from core.methods.auto.candidates import Candidate
from core.predictors.policy import Attempt


def attempts(trained: Sequence[Candidate], regrets: Sequence[float], weights: Floats) -> tuple[Attempt, ...]:
    """Return an `Attempt` for each trained candidate: its regret above the blend's, and its weight in the blend.

    `regrets` are those of `trained`, and then the blend's.
    """
    *alone, blended = regrets
    return tuple(
        Attempt(one.title, regret - blended, float(weight))
        for one, regret, weight in zip(trained, alone, weights, strict=True)
    )


def choice(tried: Sequence[Attempt], judged_on: int) -> str:
    """Say in one sentence how many candidates `auto` tried and which it chose. `judged_on` counts the instances."""
    first, used = max(tried, key=lambda one: one.share), sum(one.share > 0 for one in tried)
    chosen = f"a blend of {used}, led by {first.title}" if used > 1 else first.title
    return f"It tried {counted(len(tried), 'way')} of forecasting on {judged_on:,} past decisions, and chose {chosen}."


def without_result(
    offered: Sequence[Candidate], trained: Sequence[Candidate], failures: Mapping[str, Exception]
) -> Iterator[str]:
    """Yield, for each candidate that was not trained, why not."""
    lost = set(failures)  # and those that start from one of these, which come later in `offered`
    for one in offered:
        if one.name in failures:
            yield f"No result for {one.title}, which failed: {failures[one.name]}"
        elif lost.intersection(one.needs):
            lost.add(one.name)
            yield f"No result for {one.title}, since what it starts from failed"
        elif one not in trained:
            yield f"No result for {one.title}, since the time ran out"
