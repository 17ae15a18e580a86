"""A verdict at a glance: what it gains, what to do, and how sure that is. The Study page and the Brief lead with it."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.evaluation.comparison import Comparison
from core.evaluation.formats import capitalised, named
from core.evaluation.scale import Scale
from core.evaluation.sentences import likely_gain
from core.evaluation.verdict import Verdict


@dataclass(frozen=True)
class Headline:
    """A verdict in three lines: the gain, what to do, and how sure that is. It names at most two methods."""

    result: str
    action: str
    certainty: str
    is_proven: bool = False  # whether the result is a proven gain


def headline(verdict: Verdict, names: Mapping[str, str], scale: Scale) -> Headline:
    """Word a verdict for someone who will read nothing else. `names` has each label's name."""
    baseline, rival = named(names[verdict.baseline]), verdict.alternative
    keep = f"Keep {baseline}. {verdict.next_step}".strip()
    if rival is None or verdict.decide_with is None:
        if verdict.reason:
            return Headline("No verdict", "", f"{capitalised(verdict.reason)}.")
        return Headline("Nothing to compare yet", keep, "No other method has a result.")

    ours, compared = named(names[rival.label], rival.scenarios), verdict.comparison(rival)
    is_chosen = verdict.decide_with == rival
    action = f"{ours} is a better bet than {baseline}. {verdict.next_step}".strip() if is_chosen else keep
    if verdict.reason:
        return Headline("No verdict", action, f"{capitalised(verdict.reason)}.")
    if compared.outcome is None:
        return Headline(
            "No gain can be claimed",
            action,
            " ".join(verdict.doubts) or f"{capitalised(str(compared.reason))}.",
        )

    def certainty(sentence: str) -> str:
        return " ".join([sentence, *verdict.doubts])

    gain, least, most = compared.gains
    if compared.outcome == "better":
        likely = certainty(f"The gain is very likely {likely_gain(compared, scale)}.")
        return Headline(scale.gain(gain), f"Use {ours} in place of {baseline}.", likely, is_proven=True)
    if least == most == 0:
        return Headline("No gain", action, certainty(f"{ours} did exactly as well in the test."))
    spread = f"very likely {_standing(compared, scale)}"
    if is_chosen and gain > 0:
        return Headline(
            f"Perhaps {scale.gain(gain)}", action, certainty(f"The gain is not proven: it is {spread}.")
        )
    result = "No method does better" if compared.outcome == "worse" else "No proven gain"
    return Headline(result, action, certainty(f"The alternative, {ours}, is {spread}."))


def expected_gain(verdict: Verdict, label: str, scale: Scale) -> str:
    """Word what the study's test leads to expect of the method with this label. Empty if it says nothing."""
    own = [one for one in verdict.comparisons if one.label == label and one.outcome]
    if verdict.alternative and verdict.alternative.label == label:
        own = [one for one in own if one.scenarios == verdict.alternative.scenarios]
    if verdict.reason or len(own) != 1:
        return ""
    (compared,), gain = own, own[0].gains[0]
    if compared.outcome == "better":
        said = f"showed {scale.gain(gain)}, very likely {likely_gain(compared, scale)}"
    elif gain > 0:
        said = f"suggests {scale.gain(gain)}, but that is not proven: it is very likely {_standing(compared, scale)}"
    else:
        said = f"showed no gain: the plan is very likely {_standing(compared, scale)}"
    return f"The study's test {said}. {scale.scope}".strip()


def _standing(compared: Comparison, scale: Scale) -> str:
    """Word the interval of a gain that may be a loss, such as "between 3 worse and 8 better, in euros per week"."""
    _, least, most = compared.gains
    if most is None:
        return f"no more than {scale.rate(-least)} worse, and may be much better"
    if most < 0:
        return f"worse by {scale.amount(-most)} to {scale.rate(-least)}"
    return f"between {scale.amount(-least)} worse and {scale.amount(most)} better, in {scale.unit}"
