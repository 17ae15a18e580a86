"""The questions about which methods to compare, and with which options."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st
from pydantic import ValidationError

from app.display import table
from app.forms import fields
from app.forms.draft import Form
from app.forms.offers import offer_options
from app.forms.wording import LABELS
from app.text import plain
from core.methods.method import Method, Situation
from core.methods.names import method_summary, method_title, numbered_labels
from core.methods.queues import InTurn, LeastEngaged
from core.methods.registry import METHODS
from core.methods.usual import quickest_methods, usual_methods

Tables = list[dict[str, Any]]
_QUICKEST, _USUAL, _OWN = "Find the best for me", "Compare the usual methods", "Choose the methods"


def ask_methods(form: Form, situation: Situation, start: Sequence[Mapping[str, Any]]) -> Tables:
    """Ask which methods to compare, and return the `[[methods]]` tables, with the baseline first."""
    way = st.segmented_control(
        "Methods",
        [_QUICKEST, _USUAL, _OWN],
        required=True,
        label_visibility="collapsed",
        **form.kept("way", _OWN if start else _QUICKEST),
    )
    usual = usual_methods(situation) if way == _USUAL else quickest_methods(situation)
    if way != _OWN:
        cards = st.container()
        methods = _with_practice(form, usual) if situation.is_log else [*_ask_rule(form, situation), *usual]
        with cards:
            explain_methods([METHODS[one["name"]].model_validate(_options_of(one)) for one in methods])
        return methods
    chosen = pick_methods(form, situation, start or usual[:1])
    if len(chosen) < 2:
        return chosen
    titles = {one["label"]: f"{METHODS[one['name']].title} ({one['label']})" for one in chosen}
    labels = list(titles)
    rules = [] if start else [one["label"] for one in chosen if METHODS[one["name"]].preferred_baseline]
    baseline = st.selectbox(
        "Compare the others with",
        labels,
        format_func=titles.__getitem__,
        width=480,
        help="The baseline: what you would do otherwise, such as today's rule.",
        **form.kept("baseline", (rules or labels)[0], among=labels),
    )
    return sorted(chosen, key=lambda method: method["label"] != baseline)


def explain_methods(methods: Sequence[Method]) -> None:
    """Show a card that explains each method. The first is the baseline."""
    grid = st.grid(3, min_column_width=260, border=True)
    for number, method in enumerate(methods):
        with grid.container(gap="xxsmall"):
            badge = "" if number else " :primary-badge[baseline]"
            st.markdown(f"**{plain(method_title(method))}**{badge}")
            st.caption(plain(method_summary(method)))


def pick_methods(
    form: Form, situation: Situation, start: Sequence[Mapping[str, Any]], taken: Collection[str] = ()
) -> Tables:
    """Ask which of the methods that fit the problem to run, and with which options. Return their `[[methods]]` tables.

    Each gets a label that is not in `taken`.
    """
    objections = {name: METHODS[name].objection(situation) for name in METHODS}
    fitting = [name for name in METHODS if not objections[name]]
    begun = list(dict.fromkeys(one["name"] for one in start if one["name"] in fitting))
    more = [name for name in fitting if METHODS[name].specialised]
    names = _ask_names(
        form, "names", LABELS["methods"], [name for name in fitting if name not in more], begun
    )
    if more:
        with st.expander("More methods", expanded=any(name in more for name in begun), type="compact"):
            names += _ask_names(form, "more names", "Methods from recent research", more, begun)
    chosen: Tables = []
    for name in names:
        firsts = [_without_defaults(one) for one in start if one["name"] == name]
        labels = [*taken, *(method["label"] for method in chosen)]
        chosen += _ask_versions(form, METHODS[name], firsts, labels)
    if unfit := {name: reason for name, reason in objections.items() if reason}:
        with st.expander("Methods that do not fit this problem", type="compact"):
            table(pd.DataFrame({"Method": map(_listed_as, unfit), "Why not": unfit.values()}), key="unfit")
    return chosen


def _ask_names(form: Form, key: str, label: str, offered: list[str], begun: list[str]) -> list[str]:
    kept = form.kept(key, begun, among=offered)
    return [*st.multiselect(label, offered, format_func=_listed_as, placeholder="Choose methods", **kept)]


def _with_practice(form: Form, usual: Tables) -> Tables:
    """Ask which rule a log's programme follows today, and return the `usual` methods with that one first."""
    name = st.radio(
        "Whom do you contact today?",
        [rule.name for rule in (LeastEngaged, InTurn)],
        format_func=lambda name: METHODS[name].title,
        horizontal=True,
        **form.kept("practice", LeastEngaged.name),
    )
    return [{"name": name}, *(method for method in usual if method["name"] != name)]


def _ask_rule(form: Form, situation: Situation) -> Tables:
    """Ask for the rule that is used today, as a baseline, and return a list of its one `[[methods]]` table.

    The list is empty if no column is chosen, if a rule does not fit, or for a history, which has its own baseline.
    """
    rule = METHODS["rule"]
    if situation.history or rule.objection(situation):
        return []
    with st.expander("Compare with what you do today"):
        st.caption(plain(rule.summary))
        asked = ["column", "better", *offer_options(situation.template)]
        entered = fields.options(form.within("today"), rule, asked, {})
    return [{"name": rule.name} | entered] if "column" in entered else []


def _ask_versions(form: Form, method: type[Method], firsts: Tables, taken: list[str]) -> Tables:
    needs_input = any(field.is_required() for field in method.model_fields.values())
    versions: Tables = []
    with st.expander(plain(_listed_as(method.name)), expanded=needs_input):
        st.caption(plain(method.summary))
        body = st.container()
        wanted = st.number_input(
            "Versions to compare",
            min_value=1,
            max_value=20,
            width=200,
            help="Run the same method more than once, with other options.",
            **form.within(method.name).kept("versions", max(len(firsts), 1)),
        )
    for number in range(wanted):
        with body, st.container(border=wanted > 1):
            first = firsts[number] if number < len(firsts) else {}
            entered = fields.options(
                form.within(f"{method.name} {number + 1}"), method, method.model_fields, first
            )
        label = _free_label(method.name, [*taken, *(version["label"] for version in versions)])
        versions.append({"name": method.name, "label": label} | entered)
    return versions


def _listed_as(name: str) -> str:
    return f"{METHODS[name].title} ({name})"


def _options_of(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: table[key] for key in table if key != "name"}


def _free_label(name: str, taken: Collection[str]) -> str:
    return next(label for label in numbered_labels(name) if label not in taken)


def _without_defaults(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return a stored method's options without its name, and without those whose removal would change nothing.

    The form then leaves those blank, so that a preset can still fill them.
    """
    method, kept = METHODS[stored["name"]], _options_of(stored)
    whole = method.model_validate(kept)
    for key in list(kept):
        fewer = {other: kept[other] for other in kept if other != key}
        try:
            kept = fewer if dict(method.model_validate(fewer)) == dict(whole) else kept
        except ValidationError:
            continue
    return kept
