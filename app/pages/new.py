"""A new study in three steps: the data, the decision, the methods."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app import navigation
from app.display import refusals, warnings
from app.forms import fields
from app.forms.arrangement import ask_rows, ask_split
from app.forms.draft import Draft, Form
from app.forms.guessing import guess, suggest_template
from app.forms.guessing.upload import Upload
from app.forms.history import look_for_questions, made_targets
from app.forms.inputs import ask_inputs, ask_known_ahead
from app.forms.methods import ask_methods
from app.forms.problem import as_entered, ask_problem, ask_sweep, ask_template, read_outline
from app.forms.reading import ask_files
from app.forms.review import review
from app.forms.screen import screen
from app.forms.trial import ask_reasons, with_reasons
from app.forms.wording import Controls, pointer_to, pointer_to_question
from app.launching import launch
from app.sections import glossary
from app.session import store
from app.text import counted, plain
from core.errors import InputError, listing
from core.methods.method import Situation
from core.problems.template import Template
from core.study.file import parse_study
from core.study.schema import Study
from core.tables import Files
from db.studies import get_study


def show() -> None:
    draft = _draft()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("New study", anchor=False)
        if any(draft.names.values()) or draft.copied:
            st.button("Start over", type="tertiary", icon=":material/restart_alt:", on_click=_start_over)

    upload = None
    with _step(1, "Upload your data"), refusals(), Controls().naming():
        st.caption(
            "A table of past cases: what you knew beforehand, and how things turned out. A plain history of date, "
            "item and quantity is enough."
        )
        upload = ask_files(Form(draft), draft.start.get("data", {}))
    if upload is None:
        if draft.columns:
            st.caption("What you entered is kept, and comes back with the next file.")
        return

    form = Form(draft, columns=upload.columns)
    with _step(2, "Describe the decision"):
        definition, template = _decision(form, upload)
    with _step(3, "Choose what to compare"):
        st.caption(
            "Each method is a way to train a predictor. All are tested on decisions that they have not seen, "
            "and compared with the baseline: what you would do otherwise."
        )
        situation = Situation(template, history="history" in definition["data"])
        definition["methods"] = ask_methods(form.within("methods"), situation, draft.start.get("methods", ()))
        glossary.show()
        definition |= _run_options(form, upload)
    _launch(form, upload, with_reasons(form, draft.start | definition), type(template))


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


def _step(number: int, title: str) -> DeltaGenerator:
    step = st.container(border=True, key=f"step-{number}")
    step.subheader(f":primary[{number}]&ensp;{title}", anchor=False)
    return step


def _decision(form: Form, upload: Upload) -> tuple[dict[str, Any], Template]:
    draft, dialect, shared = form.draft, repr(upload.dialect), form
    copied, earlier = draft.start.get("problem", {}).get("template"), draft.guesses.standing(upload)
    usual = copied or (earlier and earlier["problem"]["template"])
    kind = ask_template(form, usual or draft.once(("template", dialect), lambda: suggest_template(upload)))
    form, start = replace(form.within(kind.name), guessed=kind.name != copied), draft.start
    if form.guessed:
        start = earlier if earlier and kind.name == usual else _guess(form, upload, kind)
    # The rows are asked first and shown second, since they say what a limit is meant for.
    above = st.container()
    st.space("xsmall")
    data = {**upload.names, **upload.dialect.model_dump(exclude_defaults=True)}
    if sold_out := draft.start.get("data", {}).get("sold_out"):  # of a retraining that is copied
        data["sold_out"] = sold_out
    data |= ask_rows(form.within("data"), upload, start["data"], kind)
    with above:
        per_rows = data.get("population") or data.get("cohort_size")
        problem = ask_problem(
            form.within("problem"), upload, kind, start["problem"], per_rows, made_targets(data)
        )
    # What is known beforehand is the same for every kind of decision.
    data |= ask_inputs(shared, start["data"], "history" in data)
    question = st.container()
    split = ask_split(form.within("split"), start["split"])
    sweep = ask_sweep(form, kind, problem, start.get("sweep", {}))
    template = as_entered(kind, problem)
    if "history" in data:
        with question:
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


def _run_options(form: Form, upload: Upload) -> dict[str, Any]:
    start, known = form.draft.start, Study.model_fields
    seeds = start.get("seeds", known["seeds"].default)
    name = start.get("name") or PureWindowsPath(upload.names["features"]).stem[:200]
    with st.expander("Seeds and tuning: how often each method is trained"), st.grid(3, min_column_width=240):
        count = st.number_input(
            min_value=1, **fields.labelled("seeds", known["seeds"]), **form.kept("seeds", len(seeds))
        )
        tune = fields.option(form, "tune", known["tune"], start.get("tune") or None)
    return {
        "name": st.text_input("Name of the study", max_chars=200, **form.kept("name", name)).strip() or name,
        "seeds": seeds if count == len(seeds) else count,
        "tune": tune or 0,
    }


def _launch(form: Form, upload: Upload, definition: Mapping[str, Any], template: type[Template]) -> None:
    seeds = definition["seeds"] if isinstance(definition["seeds"], int) else len(definition["seeds"])
    runs = seeds * len(definition["methods"]) * max(sum(map(len, definition["sweep"].values())), 1)
    draft, controls = form.draft, Controls(template, definition["methods"])
    answer = st.container()  # above the button, which is often the last thing on the screen
    row = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with st.spinner("Checking the data"):
        found = review(draft, upload, definition, launching=st.session_state.get("Launch", False))
    with answer:
        unexplained = ask_reasons(form, found.uneven)
        warnings(map(controls.message, found.warnings))
    with row:
        # These are two buttons, so that a click made before a warning was shown launches nothing.
        label = "Launch anyway" if found.warnings else "Launch"
        clicked = st.button(label, type="primary", icon=":material/play_arrow:", key=label)
        st.caption(f"{counted(runs, 'run')} will train in the background. You can close the tab meanwhile.")
    if not clicked:
        if found.fault and not (unexplained or pointer_to_question(found.fault)):
            answer.info(plain(f"Before you launch: {controls.message(found.fault)}"), icon=":material/info:")
        return
    with answer, refusals(), st.spinner("Checking the data"):
        if form.unanswered:
            raise InputError(pointer_to(form.unanswered[0]), code="missing_option")
        if unexplained:
            raise InputError(
                f"Say above why the treated differ from the others in {listing(unexplained)}.",
                code="not_randomised",
            )
        try:
            draft.launched = launch(store(), parse_study(definition), draft.files)
        except InputError as error:
            raise InputError(controls.message(error), pointer_to_question(error), code=error.code) from None
        draft.files, draft.cache = Files(), {}  # the store has the files now
        navigation.go("study", id=draft.launched)
