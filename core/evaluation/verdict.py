"""Which methods decide better than the baseline, how sure that is, and which one to decide with."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from core.evaluation import verdict_text as text
from core.evaluation.comparison import Comparison, compare, too_few
from core.evaluation.contenders import Choice, Contender, Entry, best_on_validation, contenders
from core.evaluation.data_summary import DataSummary
from core.evaluation.doubts import Doubts
from core.evaluation.interval import Size
from core.evaluation.scale import Scale
from core.evaluation.scoring.registry import scoring_of
from core.evaluation.scoring.scoring import Scoring
from core.study.schema import Study


@dataclass(frozen=True)
class VersusForecast:
    """The best decision-focused method against the best prediction-focused one, both chosen on validation."""

    forecast: Choice
    comparison: Comparison  # with the forecast in the baseline's place


@dataclass(frozen=True)
class Verdict:
    """The answer for one setting: how each method compares with the baseline, and which run to decide with."""

    setting: Mapping[str, float]
    baseline: str
    recommended: Choice | None  # the best on validation of those proven better, or else the baseline
    comparisons: list[Comparison]
    reason: str | None  # why nothing is recommended
    sentence: str
    notes: list[str]
    leader: Choice | None = None  # the best on validation of all, whether or not its lead is proven
    decide_with: Choice | None = None  # the one run that every front end offers
    advice: str | None = None  # `decide_with` in words
    versus_forecast: VersusForecast | None = None  # only if the baseline is today's practice
    alternative: Choice | None = None  # the rival to set beside the baseline: `decide_with`, if that is one
    doubts: list[str] = field(
        default_factory=list
    )  # such as a harmful treatment. Also in `sentence` or `notes`
    next_step: str = ""  # what to do about the doubts, where they leave no gain. Also in `advice`

    def comparison(self, rival: Choice) -> Comparison:
        return next(
            one for one in self.comparisons if (one.label, one.scenarios) == (rival.label, rival.scenarios)
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def verdicts(
    study: Study, entries: Sequence[Entry], data: DataSummary, titles: Mapping[str, str] | None = None
) -> list[Verdict]:
    """Return a verdict for each setting.

    `titles` has, by label, a trained method's own title, such as the rule it chose.
    """
    return [
        _verdict(study, setting, *contenders(study, entries, setting, titles), data)
        for setting in study.settings()
    ]


def _verdict(
    study: Study,
    setting: Mapping[str, float],
    baseline: Contender,
    rivals: Sequence[Contender],
    data: DataSummary,
) -> Verdict:
    scoring, sequential = scoring_of(study), data.sequential
    scale = Scale.of(study, data)
    compared = {rival: compare(rival, baseline, len(rivals), sequential) for rival in rivals}
    if data.corrects:
        compared = {rival: _allowing_for_penalty(rival, baseline, one) for rival, one in compared.items()}
    reason = baseline.unfinished or too_few(baseline)
    if reason is None and rivals and not any(one.outcome for one in compared.values()):
        reason = compared[rivals[0]].reason

    doubts = Doubts() if baseline.unfinished else _doubts(scoring, baseline, compared, data)
    for rival, why in doubts.reasons.items():
        compared[rival] = _unjudged(compared[rival], why)

    winner = best_on_validation(one for one in rivals if compared[one].outcome == "better")
    leader = best_on_validation([baseline, *rivals])
    lags = leader in compared and ((compared[leader].difference or 0.0) > 0 or leader in doubts.reasons)
    chosen = winner or (baseline if lags else leader)
    in_doubt = bool(doubts.reasons) and winner is None and reason is None

    close = None if reason or winner or in_doubt else _open_question(chosen, compared)
    notes, versus = [] if in_doubt else list(doubts.findings), None
    if not baseline.unfinished and (groups := baseline.outcomes[0].groups):
        notes.append(text.counts_groups(study.split.group or scoring.unit, len(groups)))
    if close:
        notes.append(text.what_would_settle(close, baseline, compared[close]))
    if data.folds == 1 and _lacks_test_data(baseline, compared[close].needs if close else None):
        notes.append(text.TRY_FOLDS)
    if reason is None:
        sound = [rival for rival in rivals if rival not in doubts.reasons]
        if pair := _trained_and_forecast(study, baseline, sound):
            versus = VersusForecast(pair[1].choice, compare(*pair, 1, sequential))
            notes.append(text.versus_forecast(*pair, versus.comparison, scale, scoring.has_regret))
        notes += text.cautions(study, [baseline, *rivals])

    if reason:
        sentence = f"No verdict: {reason}."
    elif in_doubt:
        sentence = " ".join([f"No gain over {baseline.quoted} can be claimed.", *doubts.findings])
    elif winner:
        sentence = text.proven_gain(winner, baseline, compared[winner], scale)
    else:
        sentence = text.no_proven_gain(baseline, chosen, compared, scale)
    if doubts.caveat and not in_doubt:
        sentence = f"{sentence} {notes.pop(notes.index(doubts.caveat))}"
    advice, next_step = None, doubts.next_step if winner is None else ""
    if chosen and leader and rivals:
        advice = f"{text.advice(chosen, leader, baseline, compared, scale, scoring.has_regret)} {next_step}".strip()
    alternative = chosen if chosen in compared else _runner_up(compared)
    return Verdict(
        setting=setting,
        baseline=baseline.label,
        recommended=None if reason else (winner or baseline).choice,
        comparisons=list(compared.values()),
        reason=reason,
        sentence=sentence,
        notes=notes,
        leader=leader.choice if leader else None,
        decide_with=chosen.choice if chosen else None,
        advice=advice,
        versus_forecast=versus,
        alternative=alternative.choice if alternative else None,
        doubts=doubts.findings,
        next_step=next_step,
    )


def _doubts(
    scoring: Scoring, baseline: Contender, compared: Mapping[Contender, Comparison], data: DataSummary
) -> Doubts:
    finished = {rival: one for rival, one in compared.items() if not rival.unfinished}
    if data.sold_out:
        return Doubts(
            [text.sold_out(data.sold_out)], dict.fromkeys(finished, text.ONLY_SALES), text.IF_SOLD_OUT
        )
    return scoring.doubts(baseline, finished, data)


def _allowing_for_penalty(rival: Contender, baseline: Contender, compared: Comparison) -> Comparison:
    """Return the comparison without its win or loss, if a rare penalty of unknown size could still undo that."""
    if compared.outcome in ("better", "worse"):
        ahead, behind = (rival, baseline) if compared.outcome == "better" else (baseline, rival)
        if ahead.penalty.is_unmeasured(behind.penalty, len(ahead.outcomes[0])):
            return _unjudged(compared, text.UNMEASURED_PENALTY)
    return compared


def _unjudged(compared: Comparison, reason: str) -> Comparison:
    """Return the comparison with its measured difference, but with `reason` in place of an interval and a verdict.

    An interval would itself claim a gain.
    """
    return replace(compared, low=None, high=None, outcome=None, reason=reason, detectable=None, needs=None)


def _runner_up(compared: Mapping[Contender, Comparison]) -> Contender | None:
    """Return the rival that did best on validation, preferring those that are not proven worse than the baseline.

    It is None if no rival has finished.
    """
    unbeaten = best_on_validation(rival for rival, one in compared.items() if one.outcome != "worse")
    return unbeaten or best_on_validation(compared)


def _open_question(chosen: Contender | None, compared: Mapping[Contender, Comparison]) -> Contender | None:
    """Return the rival whose unclear comparison with the baseline is most worth settling, or None if none is unclear.

    That is `chosen` if it is unclear, and else the unclear rival that did best on validation. Exact ties do not
    count.
    """
    unclear = [rival for rival, one in compared.items() if one.outcome == "unclear" and one.low != one.high]
    return chosen if chosen in unclear else best_on_validation(unclear)


def _lacks_test_data(baseline: Contender, needs: Size | None) -> bool:
    """Whether the test part has fewer instances than `needs` or, without that, too few for any verdict.

    It is False while the baseline is unfinished.
    """
    if baseline.unfinished:
        return False
    return len(baseline.outcomes[0]) < needs.instances if needs else too_few(baseline) is not None


def _trained_and_forecast(
    study: Study, baseline: Contender, rivals: Sequence[Contender]
) -> tuple[Contender, Contender] | None:
    """Return the decision-focused and the prediction-focused rival that did best on validation.

    It is None unless there are both, and the baseline is today's practice. Beating a naive rule says little for
    training on decisions, since a plain forecast may do so too.
    """

    def best(approach: str) -> Contender | None:
        return best_on_validation(one for one in rivals if study.method(one.label).approach == approach)

    trained, forecast = best("decision-focused"), best("prediction-focused")
    is_naive = study.method(baseline.label).approach == "practice"
    return (trained, forecast) if is_naive and trained and forecast else None
