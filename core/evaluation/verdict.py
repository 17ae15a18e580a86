"""Which methods decide better than the baseline, how sure that is, and which one to decide with."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from core.evaluation import verdict_text as text
from core.evaluation.comparison import FEWEST_INSTANCES, Comparison, compare, too_few
from core.evaluation.contenders import Choice, Contender, Entry, best_on_validation, contenders
from core.evaluation.interval import Size
from core.evaluation.sentences import Scale
from core.study.schema import Study


@dataclass(frozen=True)
class VersusForecast:
    """The best decision-focused method against the best prediction-focused one, both chosen on validation."""

    forecast: Choice
    comparison: Comparison  # with the forecast in the baseline's place


@dataclass(frozen=True)
class Verdict:
    setting: Mapping[str, float]
    baseline: str
    recommended: Choice | None  # the best on validation of those proven better, or else the baseline
    comparisons: list[Comparison]
    reason: str | None  # why nothing is recommended
    sentence: str
    notes: list[str]
    leader: Choice | None = None  # the best on validation of all, whether or not its lead is proven
    decide_with: Choice | None = None  # the leader, or `recommended` if the test proves the leader worse
    advice: str | None = None  # `decide_with` in words
    versus_forecast: VersusForecast | None = None  # only if the baseline is today's practice

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def verdicts(study: Study, entries: Sequence[Entry], data: Mapping[str, Any]) -> list[Verdict]:
    """One for each setting. `data` is the study's `Prepared.summary`."""
    return [
        _verdict(study, setting, *contenders(study, entries, setting), data) for setting in study.settings()
    ]


def _verdict(
    study: Study,
    setting: Mapping[str, float],
    baseline: Contender,
    rivals: Sequence[Contender],
    data: Mapping[str, Any],
) -> Verdict:
    scale, sequential = Scale(data["maximise"], data["trial"], study.brief.units), data["sequential"]
    compared = {rival: compare(rival, baseline, len(rivals), sequential) for rival in rivals}
    reason = baseline.unfinished or too_few(baseline)
    if reason is None and rivals and all(rival.unfinished for rival in rivals):
        reason = rivals[0].unfinished

    winner = best_on_validation(one for one in rivals if compared[one].outcome == "better") or baseline
    leader = best_on_validation([baseline, *rivals])
    lead = compared.get(leader) if leader else None
    beaten = lead.outcome == "worse" if lead else winner is not baseline
    chosen = winner if beaten else leader

    close = None if reason else _open_question(chosen, compared)
    notes, versus = [text.what_would_settle(close, baseline, compared[close])] if close else [], None
    if data["folds"] == 1 and _lacks_test_data(baseline, compared[close].needs if close else None):
        notes.append(text.TRY_FOLDS)
    if reason is None:
        if pair := _trained_and_forecast(study, baseline, rivals):
            versus = VersusForecast(pair[1].choice, compare(*pair, 1, sequential))
            notes.append(text.versus_forecast(*pair, versus.comparison, scale))
        notes += text.cautions(study, [baseline, *rivals])
    advice = text.advice(chosen, leader, baseline, lead, scale) if chosen and leader and rivals else None
    named_first = text.furthest_ahead(compared) if winner is baseline else winner
    if advice and reason is None and named_first and named_first is not chosen:
        why = text.why_not(named_first, proven=named_first is winner, by_validation=chosen is leader)
        advice = f"{advice} {why}"
    return Verdict(
        setting,
        baseline.label,
        None if reason else winner.choice,
        list(compared.values()),
        reason,
        f"No verdict: {reason}." if reason else text.sentence(baseline, winner, compared, scale),
        notes,
        leader.choice if leader else None,
        chosen.choice if chosen else None,
        advice,
        versus,
    )


def _open_question(chosen: Contender | None, compared: Mapping[Contender, Comparison]) -> Contender | None:
    """The unclear rival that did best on validation, unless the method to decide with is proven better."""
    if chosen and chosen in compared and compared[chosen].outcome == "better":
        return None
    return best_on_validation(
        rival for rival, one in compared.items() if one.outcome == "unclear" and one.low != one.high
    )


def _lacks_test_data(baseline: Contender, needs: Size | None) -> bool:
    """Whether the test part is too small for any verdict, or for the study that `needs` describes."""
    wanted = needs.instances if needs else FEWEST_INSTANCES
    return not baseline.unfinished and len(baseline.outcomes[0]) < wanted


def _trained_and_forecast(
    study: Study, baseline: Contender, rivals: Sequence[Contender]
) -> tuple[Contender, Contender] | None:
    """Beating a naive rule says little for training on decisions, since a plain forecast may do so too."""

    def best(approach: str) -> Contender | None:
        return best_on_validation(one for one in rivals if study.method(one.label).approach == approach)

    trained, forecast = best("decision-focused"), best("prediction-focused")
    is_naive = study.method(baseline.label).approach == "practice"
    return (trained, forecast) if is_naive and trained and forecast else None
