"""A Brief's sentences, in its reader's units and with no term of the field."""

from collections.abc import Iterator

from app.brief.cautions import cautions
from app.brief.evidence import Evidence
from app.forms.guessing.templates import form_hints
from app.tables.setup import field_title
from app.text import counted, words
from core.evaluation.comparison import Comparison
from core.evaluation.formats import number, percent
from core.evaluation.scale import Scale
from core.evaluation.scoring.registry import scoring_of
from core.evaluation.verdict_text import more_test_data
from core.problems.binding import is_number
from core.problems.template import Template
from db.studies import StoredStudy


def what_is_decided(stored: StoredStudy, problem: Template) -> str:
    """Describe the decision, as in "Pick the best few, among 200 at a time. How many to choose: 5." """
    data, (fewest, most) = stored.study.data, stored.summary.items
    size = data.cohort_size and (data.population or data.cohort_size)
    count = f"{size or most:,}" if size or fewest == most else f"{fewest:,} to {most:,}"
    period = stored.summary.period
    when = f"each {period}" if period else "at a time"
    count = f"{count} people" if stored.summary.log else count
    among = (
        f"among {count}"
        if size or stored.summary.log
        else f"with {count} item{'s' * (most > 1)} to decide on"
    )
    scope = f"{among} {when}"
    if problem.schedules:
        scope = f"one {period} at a time" if period else f"{count} periods at a time"
    typed_in = (*form_hints(problem).typed_in, *form_hints(problem).for_logs)
    stated = [name for name, mark in problem.parameters().items() if mark.limit or name in typed_in]
    numbers = [
        f"{field_title(problem, name)}: {value:,.12g}."
        for name in stated
        if is_number(value := getattr(problem, name))
    ]
    return " ".join([f"{problem.title}, {scope}.", *numbers])


def what_is_compared(evidence: Evidence) -> str:
    """Describe the two methods. The baseline only "stands in" for today's practice, since it may not be that."""
    theirs, ours = (f": it {does}" if does else "" for does in (evidence.theirs_does, evidence.ours_does))
    return f"“{evidence.theirs}” stands in for today's practice{theirs}. The alternative is “{evidence.ours}”{ours}."


def _what_could_be_hidden(compared: Comparison, scale: Scale) -> str:
    hidden = "The results vary so much that even a large gain could go unproven."
    if compared.detectable is not None:
        hidden = f"This data would most likely have proven a gain of {scale.rate(compared.detectable)}."
    needs, tested = compared.needs, compared.tested
    if needs is None or tested is None:
        return f"{hidden} Even far more data might not settle it."
    steps = []
    if needs.instances > tested.instances:
        steps.append(f"test on {more_test_data(needs, tested)}")
    if needs.seeds > tested.seeds or not steps:
        steps.append(f"train each method {counted(needs.seeds, 'time')}")
    return f"{hidden} To settle it, {', and '.join(steps)}."


def share_of_baseline(stored: StoredStudy, evidence: Evidence, scale: Scale) -> str | None:
    """Return a sentence on what the baseline achieves or costs, and by what percentage the alternative differs.

    It is None if the baseline's figure is not positive, the two are equal, or the comparison has no outcome yet.
    """
    before, after = evidence.figures.loc["achieved", ["theirs", "ours"]]
    if before <= 0 or before == after or evidence.comparison.outcome is None:
        return None
    share = abs(after - before) / before
    change = f"{percent(share, 0 if share >= 0.1 else 1)} {'more' if after > before else 'less'}"
    if share < 0.001:
        change = "nearly the same"
    elif after >= 2 * before:
        change = f"{number(after / before, 2)} times as much"
    verb = "achieves" if stored.summary.maximise else "costs"
    total = scale.rate(before)
    return f"“{evidence.theirs}” {verb} {total}, and “{evidence.ours}” {verb} {change}."


def side_by_side(stored: StoredStudy, evidence: Evidence, scale: Scale) -> Iterator[tuple[str, ...]]:
    """Yield the rows of the Brief's table: a title, the baseline's figure and the alternative's."""
    display = stored.study.problem.display
    titles = {"achieved": f"{scoring_of(stored.study).achieved_title} {scale.counts}", **display.details}
    # A detail that is named after the objective would repeat the first row.
    for key, pair in evidence.figures.drop(display.objective.lower(), errors="ignore").iterrows():
        title = titles.get(str(key), words(str(key)))
        if key in display.shares:
            yield title, *(percent(share, 0) for share in pair)
        elif key in display.levels:
            yield title, *map(number, pair)
        else:
            yield f"{title} per {scale.period}", *map(scale.amount, pair)


def quota_sentence(evidence: Evidence, scale: Scale) -> str | None:
    if (cost := evidence.quota_cost) is None:
        return None
    start = "Keeping to the groups' minimum shares"
    if cost.low == cost.high == 0:
        return f"{start} costs nothing: the lists met them anyway."
    lost, least, most = map(scale.amount, (cost.difference, cost.low, max(cost.high, 0)))
    if cost.low <= 0:
        return f"{start} has no detectable cost, and very likely at most {most} {scale.unit}."
    return f"{start} costs about {lost} {scale.unit}, very likely between {least} and {most}."


def limits_of_evidence(stored: StoredStudy, evidence: Evidence, scale: Scale) -> Iterator[str]:
    """Yield the sentences that say what the gain was measured on, and what could make it differ in practice."""
    size = stored.study.data.cohort_size
    kind = f"lists of about {size:,}" if size else "past decisions"
    yield f"Measured on {evidence.scored:,} {kind} that no method had learned from."
    if scale.decisions != 1 and not scale.scope:
        yield f"The figures count {round(scale.decisions, 3):,.12g} of those per {scale.period}."
    if evidence.comparison.outcome == "unclear" and evidence.comparison.low != evidence.comparison.high:
        yield _what_could_be_hidden(evidence.comparison, scale)
    tried = f", allowing for {counted(evidence.rivals, 'alternative')} having been tried"
    if evidence.comparison.outcome:
        yield f"“Very likely” is a range that holds the true gain about 19 times in 20{tried * (evidence.rivals > 1)}."
    yield from stored.scoring.assumptions
    yield "It is a replay of past data, not a live pilot. If conditions change, so may the gain."
    if len(stored.study.seeds) == 1:
        yield "Each method learned from the data once. Doing so again could give a somewhat different result."
    if evidence.rare_penalty:
        yield "A costly overrun was rare in the test. The range allows for more of them, unless none has ever occurred."
    yield from cautions(stored.warnings)
