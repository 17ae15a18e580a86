"""A new study: the files, a sentence on what was understood, the few things to answer, and Launch."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import streamlit as st

from app import navigation
from app.display import refusals, warnings
from app.forms import fields
from app.forms.arrangement import ask_rows, ask_split
from app.forms.draft import Draft, Form
from app.forms.guessing import guess, suggest_template
from app.forms.guessing.templates import form_hints
from app.forms.guessing.upload import Upload
from app.forms.history import look_for_questions, made_targets
from app.forms.inputs import ask_inputs, ask_known_ahead, likely_inputs
from app.forms.methods import ask_methods
from app.forms.panels import Panels
from app.forms.problem import as_entered, ask_leftovers, ask_problem, ask_sweep, ask_template, read_outline
from app.forms.reading import ask_files
from app.forms.review import Review, faulty_options, review
from app.forms.screen import screen
from app.forms.trial import ask_reasons, ask_timing, with_reasons
from app.forms.understood import understood
from app.forms.wording import Controls, pointer_to, pointer_to_question
from app.launching import launch
from app.sections import glossary
from app.session import store
from app.text import counted, plain
from core.errors import InputError, listing
from core.methods.method import Situation
from core.problems.registry import TEMPLATES
from core.problems.template import Template
from core.study.file import parse_study
from core.study.schema import Study
from core.tables import Files
from db.studies import get_study

_STYLE = Path(__file__).parents[1] / "assets" / "new.css"


def show() -> None:
    st.html(_STYLE)
    draft = _draft()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("New study", anchor=False)
        if any(draft.names.values()) or draft.copied:
            st.button("Start over", type="tertiary", icon=":material/restart_alt:", on_click=_start_over)

    upload = None
    with st.container(key="files", gap="xsmall"), refusals(), Controls().naming():
        upload = ask_files(Form(draft), draft.start.get("data", {}))
    if upload is None:
        st.markdown(
            "**Upload your data**: a table of past cases, with what you knew beforehand and how things turned out. "
            "A plain history of date, item and quantity is enough."
        )
        if draft.columns:
            st.caption("What you entered is kept, and comes back with the next file.")
        return

    form, panels = Form(draft, columns=upload.columns), Panels.draw()
    definition, template = _decision(form, panels, upload)
    with panels.methods:
        st.caption(
            "Each method is a way to train a predictor. All are tested on decisions that they have not seen, "
            "and compared with the baseline: what you would do otherwise."
        )
        situation = Situation(template, history="history" in definition["data"])
        definition["methods"] = ask_methods(form.within("methods"), situation, draft.start.get("methods", ()))
        glossary.show()
    with panels.testing:
        definition |= _ask_repetitions(form)
    definition = with_reasons(form, draft.start | definition)

    answer = panels.launch.container()  # above the button, which is often the last thing on the screen
    row = panels.launch.container(horizontal=True, vertical_alignment="bottom")
    with row:
        definition["name"] = _ask_name(form, upload)
    with panels.launch, st.spinner("Checking the data"):
        found = review(draft, upload, definition, launching=st.session_state.get("Launch", False))
    panels.understood.markdown(_sentence(draft, upload, definition, template, found))
    with row:
        # These are two buttons, so that a click made before a warning was shown launches nothing.
        label = "Launch anyway" if found.warnings else "Launch"
        clicked = st.button(label, type="primary", icon=":material/play_arrow:", key=label)
        st.caption(
            f"{counted(_runs(definition), 'run')} will train in the background. You can close the tab."
        )
    with answer:
        _launch_or_say_why_not(form, panels, definition, found, clicked)


def _draft() -> Draft:
    if (draft := st.session_state.get("draft")) and draft.launched:
        # If the browser still shows the form, a late click or upload has interrupted its way to the study.
        # A click on the menu can interrupt the study's page too, but that one asks for a new form.
        if draft.uploaders["features"] in screen().shown and not navigation.comes_from("study"):
            navigation.go("study", id=draft.launched)
        del st.session_state["draft"]
    copied = navigation.requested("copy")
    if "draft" not in st.session_state or copied not in (None, st.session_state["draft"].copied):
        st.session_state["draft"] = Draft() if copied is None else Draft.copy_of(get_study(store(), copied))
    return st.session_state["draft"]


def _start_over() -> None:
    del st.session_state["draft"]
    st.query_params.clear()


def _decision(form: Form, panels: Panels, upload: Upload) -> tuple[dict[str, Any], Template]:
    draft, dialect, shared = form.draft, repr(upload.dialect), form
    copied, earlier = draft.start.get("problem", {}).get("template"), draft.guesses.standing(upload)
    usual = copied or (earlier and earlier["problem"]["template"])
    suggested = usual or draft.once(("template", dialect), lambda: suggest_template(upload))
    if upload.dated:
        ask_leftovers(replace(form, guessed=not copied), panels, suggested)
    with panels.control("problem", "template"):
        kind = ask_template(form, suggested)
    form, start = replace(form.within(kind.name), guessed=kind.name != copied), draft.start
    if form.guessed:
        start = earlier if earlier and kind.name == usual else _guess(form, upload, kind)
    data = {**upload.names, **upload.dialect.model_dump(exclude_defaults=True)}
    if sold_out := draft.start.get("data", {}).get("sold_out"):  # of a retraining that is copied
        data["sold_out"] = sold_out
    if upload.recur and any(
        isinstance(start["problem"].get(one), dict) for one in form_hints(kind).from_trial
    ):
        ask_timing(form.within("data"), panels, start["data"])
    # The rows come first, since they say what a limit is meant for.
    with panels.rows:
        data |= ask_rows(form.within("data"), panels, upload, start["data"], kind)
        # What is known beforehand is the same for every kind of decision.
        data |= ask_inputs(shared, start["data"], "history" in data)
    per_rows = data.get("population") or data.get("cohort_size")
    for_problem = replace(form.within("problem"), is_history="history" in data)
    problem = ask_problem(for_problem, panels, upload, kind, start["problem"], per_rows, made_targets(data))
    with panels.testing:
        split = ask_split(form.within("split"), start["split"])
        sweep = ask_sweep(form, kind, problem, start.get("sweep", {}))
    template = as_entered(kind, problem)
    if "history" in data:
        with panels.questions:
            data = ask_known_ahead(shared, upload, data, split, template)
    look_for_questions(form, data, split, template)
    return {"data": data, "split": split, "problem": problem, "sweep": sweep}, template


def _guess(form: Form, upload: Upload, kind: type[Template]) -> dict[str, Any]:
    outline = None
    with suppress(InputError):  # the refusal is shown beside that file's upload
        outline = read_outline(form.within("problem"), kind)
    guessed = form.draft.once(
        ("guess", kind.name, repr(upload.dialect)), lambda: guess(upload, kind, outline)
    )
    form.draft.guesses.remember(upload, guessed)
    return guessed


def _ask_repetitions(form: Form) -> dict[str, Any]:
    start, known = form.draft.start, Study.model_fields
    seeds = start.get("seeds", known["seeds"].default)
    with st.grid(3, min_column_width=240):
        count = st.number_input(
            min_value=1, **fields.labelled("seeds", known["seeds"]), **form.kept("seeds", len(seeds))
        )
        tune = fields.option(form, "tune", known["tune"], start.get("tune") or None)
    return {"seeds": seeds if count == len(seeds) else count, "tune": tune or 0}


def _ask_name(form: Form, upload: Upload) -> str:
    name = form.draft.start.get("name") or PureWindowsPath(upload.names["features"]).stem[:200]
    return (
        st.text_input("Name of the study", max_chars=200, width=280, **form.kept("name", name)).strip()
        or name
    )


def _sentence(
    draft: Draft, upload: Upload, definition: Mapping[str, Any], template: Template, found: Review
) -> str:
    data, split = definition["data"], definition["split"]

    def write() -> str:
        inputs = likely_inputs(upload, data, split, template) if found.inputs is None else found.inputs
        return understood(upload, data, template, inputs)

    return draft.once(("understood", repr((data, split, definition["problem"], found.inputs))), write)


def _runs(definition: Mapping[str, Any]) -> int:
    seeds = definition["seeds"] if isinstance(definition["seeds"], int) else len(definition["seeds"])
    return seeds * len(definition["methods"]) * max(sum(map(len, definition["sweep"].values())), 1)


def _launch_or_say_why_not(
    form: Form, panels: Panels, definition: Mapping[str, Any], found: Review, clicked: bool
) -> None:
    """Show the errors and questions that block the launch. If `clicked` and there are none, launch the study."""
    draft, controls = (
        form.draft,
        Controls(TEMPLATES[definition["problem"]["template"]], definition["methods"]),
    )
    with panels.questions:
        unexplained = ask_reasons(form, found.uneven)
    faults = faulty_options(definition)
    is_asked = found.fault and (unexplained or pointer_to_question(found.fault))
    others = panels.point_out([*faults, *([found.fault] if found.fault and not is_asked else [])], controls)
    warnings(map(controls.message, found.warnings))
    if not clicked:
        for fault in others:
            st.info(plain(f"Before you launch: {controls.message(fault)}"), icon=":material/info:")
        return
    blocking = [*map(controls.message, faults), *map(pointer_to, form.unanswered)]
    if unexplained:
        blocking.append(f"Say above why the treated differ from the others in {listing(unexplained)}.")
    with refusals(), st.spinner("Checking the data"):
        if blocking:
            raise InputError(" ".join(blocking), code="missing_option")
        try:
            draft.launched = launch(store(), parse_study(definition), draft.files)
        except InputError as error:
            raise InputError(controls.message(error), pointer_to_question(error), code=error.code) from None
        draft.files, draft.cache = Files(), {}  # the store has the files now
        navigation.go("study", id=draft.launched)
