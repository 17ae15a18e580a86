"""The questions about a trial: its columns, whether chance decided, and why its arms differ."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from app.forms import fields
from app.forms.draft import Form
from app.forms.guessing.offers import arms_in
from app.forms.guessing.upload import Upload
from app.forms.wording import BY_CHANCE, CHOICES
from app.text import plain
from core.data.targets.arms import arm_key
from core.data.targets.trial import Trial

_FIELDS = Trial.model_fields
_REASONS = {
    "exclude": "It was recorded after the treatment: leave it out",
    "depends_on": "It was known before, and who was treated depended on it",
}


def ask_trial(form: Form, upload: Upload, start: Mapping[str, Any]) -> dict[str, Any]:
    """Ask for a trial's columns, and return the table that binds a parameter to it."""
    with st.grid(3, min_column_width=180):
        treatment = fields.column(form, "treatment", _FIELDS["treatment"], start.get("treatment"))
        own = start if treatment == start.get("treatment") else {}
        entered = {
            "treatment": treatment,
            "control": _ask_control(form, upload, treatment, own.get("control")),
        }
        entered["outcome"] = fields.column(form, "outcome", _FIELDS["outcome"], start.get("outcome"))
        entered["better"] = fields.option(form, "better", _FIELDS["better"], start.get("better"))
        chance = start.get("propensity")
        if not isinstance(chance, dict):  # a copied study's chance for each offer stays as it is
            label = fields.labelled("propensity", _FIELDS["propensity"]) | {
                "placeholder": "The share treated"
            }
            chance = fields.number_or_column(form, "propensity", label, chance)
        label = fields.labelled("depends_on", _FIELDS["depends_on"]) | {"placeholder": "Nothing"}
        entered["depends_on"] = fields.columns(form, "depends_on", label, start.get("depends_on"))
    entered["randomised"] = _ask_by_chance(form.within(treatment), own.get("randomised"))
    return fields.given(entered | {"propensity": chance})


def with_reasons(form: Form, definition: Mapping[str, Any]) -> dict[str, Any]:
    """Return the study with the answers to `ask_reasons` written into its inputs and its trial."""
    data, problem = dict(definition["data"]), dict(definition["problem"])
    for name in problem["predict"]:
        if isinstance(trial := problem.get(name), dict) and "treatment" in trial:
            reasons = _reasons(form)
            later = [column for column in reasons if reasons[column] == "exclude"]
            before = [*trial.get("depends_on", ()), *(column for column in reasons if column not in later)]
            problem[name] = trial | fields.given({"depends_on": list(dict.fromkeys(before))})
            if "inputs" in data:
                data["inputs"] = [column for column in data["inputs"] if column not in later]
            else:
                data["exclude"] = [*data["exclude"], *later]
    return {**definition, "data": data, "problem": problem}


def ask_reasons(form: Form, uneven: Sequence[str]) -> list[str]:
    """Ask why each of the `uneven` columns differs between the arms, and return those that have no answer yet.

    Earlier answers stay in view.
    """
    answered = _reasons(form)
    for column in [one for one in form.columns if one in uneven or one in answered]:
        st.container(border=True).radio(
            f"**{plain(f'“{column}” differs between the treated and the others by more than chance explains.')} Why?**",
            list(_REASONS),
            index=None,
            format_func=_REASONS.__getitem__,
            help="Unless this is settled, every estimated benefit would be wrong.\n\n"
            "In a study file: `exclude` or the trial's `depends_on`",
            **form.within("reason").kept(column, None),
        )
    return [column for column in uneven if column in form.columns and column not in answered]


def _reasons(form: Form) -> dict[str, str]:
    return fields.given({column: form.within("reason").value(column, None) for column in form.columns})


def _ask_by_chance(form: Form, start: bool | None) -> bool | None:
    answer = st.container(border=True).radio(
        f"**{BY_CHANCE}**",
        list(CHOICES["randomised"]),
        index=None,
        format_func=CHOICES["randomised"].__getitem__,
        help=fields.labelled("randomised", _FIELDS["randomised"])["help"],
        **form.kept("randomised", start),
    )
    if answer is None:
        form.unanswered.append(BY_CHANCE)
    return answer


def _ask_control(form: Form, upload: Upload, treatment: str | None, start: Any) -> Any:
    arms = form.draft.once(("arms", treatment, repr(upload.dialect)), lambda: arms_in(upload, treatment))
    choices = arms if start is None else arms | {arm_key(start): start}
    return st.selectbox(
        options=list(choices.values()),
        index=None,
        placeholder="Choose an arm" if len(arms) > 2 else "Automatic",
        **fields.labelled("control", _FIELDS["control"]),
        **form.within(treatment).kept("control", start, among=choices.values()),
    )
