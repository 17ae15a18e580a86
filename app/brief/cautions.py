"""A study's warnings, reworded for a stakeholder who knows nothing of the study file."""

from collections.abc import Iterable

from core.errors import Notice

_NAMES = "Some names in the data may be misspelled or counted twice."
_GAPS = "The history is short or has gaps, so it may not show what is usual."
_BY_CODE = {
    "leak": "A column may give away the outcome. Unless it was left out, real results could be much worse.",
    "not_randomised": "Chance may not have decided who was treated, so the gain may not come from the treatment.",
    "history_out_of_order": "The methods learned from dates after some that they were tested on, which flatters them.",
    "limit_never_binds": "A limit never restricts the decision, so it may have been entered wrongly.",
    "offer_never_fits": "One of the offers costs more than the whole budget, so it was never given.",
    "nothing_fits": "In some cases the limit leaves room for nothing at all.",
    "nothing_to_gain": "Nothing in the data is worth choosing, so the best decision is to choose nothing.",
    "quota_shortens_list": "A group is sometimes too small to fill its quota, so part of the budget goes unused.",
    "uncovered_periods": "No shift covers some hours, so their demand goes unserved whatever is decided.",
    "demand_estimated": "Where the plan sold out, demand is an estimate.",
    "sold_out": "On sold-out days, demand is only known to be at least the sales.",
    "older_data": "The data ends earlier than the data that was used before, so it may be out of date.",
    "similar_names": _NAMES,
    "total_item": _NAMES,
    "long_gap": _GAPS,
    "short_history": _GAPS,
    "partial_period": "The first or last period of the history may be unfinished.",
    "absent_periods": _GAPS,
    "absent_outcomes": "Some people left or missed a period, and their outcomes there were filled in.",
    "regional_holidays": "The study leaves out some public holidays that most of the country keeps.",
    "identifying_input": None,
    "total_left_out": None,
    "returns": None,
    "column_roles": None,
    "blank_future": None,
    "partial_horizon": None,
    "horizon_length": None,
    "step_changed": None,
    "stamps_mark_ends": None,
    "stamps_out_of_order": None,
}
_OTHER = "The study has a warning about its data or set-up. Ask its author whether that affects the result."


def cautions(warnings: Iterable[Notice]) -> list[str]:
    """Return a sentence for each kind of warning. Those that only say how a file was read get none."""
    return list(filter(None, dict.fromkeys(_BY_CODE.get(warning.code, _OTHER) for warning in warnings)))
