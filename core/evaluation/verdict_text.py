"""The verdict in words."""

from collections.abc import Mapping, Sequence

from core.data.groups import MOST_GROUPS
from core.errors import Key
from core.evaluation.comparison import Comparison
from core.evaluation.contenders import Contender
from core.evaluation.formats import capitalised, named, number
from core.evaluation.interval import MOST_GROWTH, MOST_SEEDS, Size
from core.evaluation.penalties import FEWEST_PENALTIES
from core.evaluation.scale import Scale
from core.evaluation.sentences import likely_gain, standing
from core.study.schema import Study

# True of every prediction-focused method, even one that then adds a margin or draws scenarios.
BEST_FORECAST = "the best of the methods that start from a forecast trained only for accuracy"
WHY_FOLDS = "The same data gives more test decisions if its parts take turns as the test (folds)."
TRY_FOLDS = f"{WHY_FOLDS} For that, set {Key('kind', 'folds', table='split')}."
UNMEASURED_PENALTY = "no decision broke a limit, but there were too few to rule out a rare and costly breach"
ONLY_SALES = "the test holds estimates in place of demand"
IF_SOLD_OUT = "If you know the true demand, retrain on that."
_VERSUS_FORECAST = {"better": "beat", "worse": "did worse than", "unclear": "did not clearly beat"}
_VALIDATED = "did best on the data set aside for choosing a method"


def proven_gain(winner: Contender, baseline: Contender, won: Comparison, scale: Scale) -> str:
    """Say that the winner beats the baseline, and by how much. With one seed, claim that only for this training."""
    scope = "As trained here, " if len(winner.entries) == 1 else ""
    gain = f"{scale.gain(won.gains[0])}, and very likely {likely_gain(won, scale)}"
    return f"{scope}{winner.quoted} makes better decisions than {baseline.quoted}: {gain}."


def no_proven_gain(
    baseline: Contender,
    chosen: Contender | None,
    compared: Mapping[Contender, Comparison],
    scale: Scale,
) -> str:
    """Say why no method is proven better than the baseline. Name no rival but the one to decide with."""
    base = baseline.quoted
    judged = [one for one in compared.values() if one.outcome]
    if not judged:
        return f"There is no other method to compare {base} with."
    unclear = {rival: one for rival, one in compared.items() if one.outcome == "unclear"}
    other = "other method" if len(judged) == len(compared) else "other method with a result"
    if not unclear:
        return f"Keep {base}: every {other} makes worse decisions."
    if all(one.share is None for one in judged):
        return f"No gain over {base}: it made the best possible decision every time in the test."
    if all(one.detectable == 0 for one in unclear.values()):
        return f"No gain over {base}: no {other} did better on any test decision."
    hidden = _what_could_be_hidden([one.detectable for one in unclear.values()], scale)
    ahead = [rival for rival, one in unclear.items() if (one.difference or 0.0) < 0]
    if not ahead:
        return f"No detectable gain over {base}: {hidden}."
    who = chosen.quoted if chosen in ahead else "another method"
    return (
        f"No proven gain over {base}: {who} is ahead in the test, but that could be chance. "
        f"{capitalised(hidden)}."
    )


def _what_could_be_hidden(detectable: Sequence[float | None], scale: Scale) -> str:
    if None in detectable:
        return "the results vary so much that even a large gain could go unproven"
    gain = scale.rate(max(filter(None, detectable)))
    return f"this data would most likely have proven a gain of {gain}, but might miss a smaller one"


def sold_out(instances: int) -> str:
    return f"The plan sold out in {instances:,} of the test decisions, so demand there is only estimated."


def advice(
    chosen: Contender,
    leader: Contender,
    baseline: Contender,
    compared: Mapping[Contender, Comparison],
    scale: Scale,
    has_regret: bool,
) -> str:
    """Say which method to decide with, and why."""
    start, lead = f"Decide with {chosen.quoted}", compared.get(leader)
    if chosen is not leader and chosen is not baseline:
        return f"{start}: of the methods with a proven gain, it {_VALIDATED}."
    if lead and chosen is baseline:
        is_behind = (lead.difference or 0.0) > 0
        but = f"is behind {baseline.quoted} in the test" if is_behind else lead.reason
        return f"{start}. {leader.quoted} {_VALIDATED}, but {but}."
    if lead is None or lead.outcome == "better":
        return f"{start}: it {_VALIDATED}."
    said = f"{start}: it {_VALIDATED}, though its lead over {baseline.quoted} is unproven."
    if lead.difference is None:
        return said
    return f"{said} In the test it is {standing(lead, scale, has_regret)}."


def versus_forecast(
    trained: Contender, forecast: Contender, compared: Comparison, scale: Scale, has_regret: bool
) -> str:
    did = _VERSUS_FORECAST[str(compared.outcome)]
    return f"{trained.quoted} {did} {forecast.quoted}, {BEST_FORECAST}. It is {standing(compared, scale, has_regret)}."


def counts_groups(column: str | None, tested: int) -> str:
    """Say that the verdict's sample size is the number of groups, such as clinics that were randomised as wholes."""
    group = f"each '{column}'" if column else "each group"
    return (
        f"The verdict counts {group} as one case, since its rows share their luck. "
        f"The test has {'at least ' * (tested == MOST_GROUPS)}{tested} such group{'s' * (tested > 1)}."
    )


def more_test_data(needs: Size, tested: Size) -> str:
    """Word how much more test data a verdict needs, in instances or in groups.

    Past `MOST_GROUPS`, it only says how many times as much.
    """
    growth = number(needs.instances / tested.instances, 2, trailing_zeros=False)
    if tested.groups is None:
        return f"about {growth} times the data ({needs.instances:,} test decisions instead of {tested.instances:,})"
    counts = f" ({needs.groups:,} in the test instead of {tested.groups})" * (tested.groups < MOST_GROUPS)
    return f"about {growth} times as many groups{counts}"


def what_would_settle(rival: Contender, baseline: Contender, compared: Comparison) -> str:
    """Say how many seeds and how much data it would take to tell a rival and the baseline apart."""
    pair, tested = f"{rival.quoted} and {baseline.quoted}", compared.tested or Size(*rival.regret.shape)
    if (needs := compared.needs) is None:
        data = "as many groups" if tested.groups else "the data"
        return (
            f"Even {MOST_SEEDS} trainings (seeds) and {MOST_GROWTH} times {data} might not tell {pair} apart."
        )
    start = f"If the measured difference is real, telling {pair} apart would take"
    more_seeds = f"about {needs.seeds} trainings (seeds) instead of {tested.seeds}"
    if needs.instances == tested.instances:
        return f"{start} {more_seeds}, and no more data."
    rest = f", and {more_seeds}." if needs.seeds > tested.seeds else ". More trainings alone would not do."
    return f"{start} {more_test_data(needs, tested)}{rest}"


def cautions(study: Study, everyone: Sequence[Contender]) -> list[str]:
    """Return the notes on what limits a verdict: unfinished runs, one seed, rare penalties and stopped solves."""
    notes = [
        f"Left out: {unfinished}."
        for unfinished in dict.fromkeys(one.unfinished for one in everyone)
        if unfinished
    ]
    finished = [one for one in everyone if not one.unfinished]
    if len(study.seeds) == 1:
        notes.append("Each method was trained once (one seed), so training again could change this result.")
    rare = [one for one in finished if one.penalty.in_test < FEWEST_PENALTIES]
    if study.problem.corrects and rare:
        notes.append(
            f"{', '.join(dict.fromkeys(named(one.name) for one in rare))} needed correction on fewer than "
            f"{FEWEST_PENALTIES} test decisions. The ranges allow for more, unless none has ever occurred."
        )
    if unproven := [one for one in finished if any(each.gap.any() for each in one.outcomes)]:
        names = ", ".join(dict.fromkeys(named(one.name) for one in unproven))
        notes.append(
            f"The solver sometimes stopped at a limit for {names}, so those decisions may not be the best possible."
        )
    return notes
