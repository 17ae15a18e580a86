"""The questions about a trial: its columns, whether chance decided, and why its arms differ."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from app.forms import fields
from app.forms.draft import Form
from app.forms.guessing.offers import arms_in
from app.forms.guessing.upload import Upload
from app.forms.panels import Panels
from app.forms.wording import BY_CHANCE, CHOICES, NEEDED
from app.text import plain
from core.data.targets.arms import arm_key
from core.data.targets.logged import LoggedTrial
from core.data.targets.trial import Trial
from core.errors import listing

_FIELDS = LoggedTrial.model_fields | Trial.model_fields
_TIMINGS = {True: "Before its treatment", False: "After its treatment"}
_REASONS = {
    "exclude": "It was recorded after the treatment: leave it out",
    "depends_on": "It was known before, and who was treated depended on it",
}


def ask_trial(
    form: Form, panels: Panels, upload: Upload, name: str, start: Mapping[str, Any]
) -> dict[str, Any]:
    """Ask for a trial's treatment, outcome and other options, and return them as the value of the parameter `name`."""
    with panels.control("problem", name, "treatment"):
        treatment = fields.column(form, "treatment", _FIELDS["treatment"], start.get("treatment"))
    own = start if treatment == start.get("treatment") else {}
    arms = form.draft.once(("arms", treatment, repr(upload.dialect)), lambda: arms_in(upload, treatment))
    rest = panels.rules.grid(4, min_column_width=220)
    with panels.control("problem", name, "control") if len(arms) > 2 else rest:
        control = _ask_control(form.within(treatment), arms, own.get("control"))
    entered: dict[str, Any] = {"treatment": treatment, "control": control}
    with panels.control("problem", name, "outcome"):
        outcome = entered["outcome"] = fields.column(
            form, "outcome", _FIELDS["outcome"], start.get("outcome")
        )
        if form.is_guess("outcome", start.get("outcome")) and (others := _later(upload, treatment, outcome)):
            st.caption(f":primary[**{plain(f'Or is it {listing(others, most=2)}?')}**]")
    with panels.control("problem", name, "better"):
        entered["better"] = fields.option(form, "better", _FIELDS["better"], start.get("better"))
    with rest:
        chance = start.get("propensity")
        if not isinstance(chance, dict):  # a copied study's chance for each offer stays as it is
            label = fields.labelled("propensity", _FIELDS["propensity"]) | {
                "placeholder": "The share treated"
            }
            chance = fields.number_or_column(form, "propensity", label, chance)
    with panels.questions:
        entered["randomised"] = _ask_by_chance(form.within(treatment), own.get("randomised"))
    label = fields.labelled("depends_on", _FIELDS["depends_on"]) | {"placeholder": "Nothing"}
    if form.is_history:
        entered |= {key: start[key] for key in ("recorded", "recorded_alone") if key in start}
        with panels.control("problem", name, "lasts"):
            entered["lasts"] = _ask_lasts(form, start.get("lasts"))
    if form.is_history and entered["randomised"] is False:
        with panels.questions:
            label["label"], reasons = "**What did they go by?**", start.get("depends_on") or outcome
            entered["depends_on"] = fields.columns(form.within("chosen"), "depends_on", label, reasons)
    else:
        with rest:
            entered["depends_on"] = fields.columns(form, "depends_on", label, start.get("depends_on"))
    return fields.given(entered | {"propensity": chance})


def ask_timing(form: Form, panels: Panels, start: Mapping[str, Any]) -> None:
    """Ask whether a row's outcome comes before its treatment, which makes the rows a log.

    It sets the form's switch for a history, so call it before `ask_rows`, with that function's `form` and `start`.
    """
    usual = "history" in start
    answer = form.mirrored("timing", "history", usual)
    with panels.control("data", "timing"), fields.marked_if_guessed(form, "timing", usual):
        st.selectbox(
            "A row's outcome is known",
            list(_TIMINGS),
            format_func=_TIMINGS.__getitem__,
            help="In a programme's running log, the week's outcome is known first, and a call shows in later weeks."
            "\n\nIn a study file: `history`",
            **form.kept("timing", answer),
        )


def _later(upload: Upload, treatment: str | None, outcome: str | None) -> list[str]:
    """Return the other columns that could be the outcome: the numeric ones to the right of the treatment column."""
    columns = (upload.targets or upload.features).columns
    after = columns[columns.index(treatment) + 1 :] if treatment in columns else ()
    return [column for column in upload.possible_targets() if column in after and column != outcome]


def with_reasons(form: Form, definition: Mapping[str, Any]) -> dict[str, Any]:
    """Return the study's definition with the answers to `ask_reasons` applied.

    A column that was recorded after the treatment leaves the inputs. One that the treatment depended on joins the
    trial's `depends_on`.
    """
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
        box = st.container(gap=None)
        box.radio(
            f"**{plain(f'“{column}” differs between the treated and the others by more than chance explains.')} Why?**",
            list(_REASONS),
            index=None,
            format_func=_REASONS.__getitem__,
            horizontal=True,
            help="Unless this is settled, every estimated benefit would be wrong.\n\n"
            "In a study file: `exclude` or the trial's `depends_on`",
            **form.within("reason").kept(column, None),
        )
        if column not in answered:
            box.caption(f"{NEEDED} If it is what you want to improve, choose it as the “Outcome” instead.")
    return [column for column in uneven if column in form.columns and column not in answered]


def _reasons(form: Form) -> dict[str, str]:
    return fields.given({column: form.within("reason").value(column, None) for column in form.columns})


def _ask_lasts(form: Form, start: int | None) -> int | None:
    label: dict[str, Any] = fields.labelled("lasts", _FIELDS["lasts"])
    return st.number_input(
        min_value=1, placeholder="6, or fewer in a short log", **label, **form.kept("lasts", start)
    )


def _ask_by_chance(form: Form, start: bool | None) -> bool | None:
    box = st.container(gap=None)
    answer = box.radio(
        f"**{BY_CHANCE}**",
        list(CHOICES["randomised"]),
        index=None,
        format_func=CHOICES["randomised"].__getitem__,
        horizontal=True,
        help=fields.labelled("randomised", _FIELDS["randomised"])["help"],
        **form.kept("randomised", start),
    )
    if answer is None:
        form.unanswered.append(BY_CHANCE)
        box.caption(NEEDED)
    return answer


def _ask_control(form: Form, arms: dict[str, str], start: Any) -> Any:
    choices = arms if start is None else arms | {arm_key(start): start}
    return st.selectbox(
        options=list(choices.values()),
        index=None,
        placeholder="Choose an arm" if len(arms) > 2 else "Automatic",
        **fields.labelled("control", _FIELDS["control"]),
        **form.kept("control", start, among=choices.values()),
    )
