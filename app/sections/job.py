"""The questions before deciding, and the decisions that they give. The Decide page and the Plan page share them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import streamlit as st

from app.forms.draft import Form
from app.forms.new_rows import (
    NewRows,
    ask_group_rules,
    ask_left_out,
    ask_numbers,
    ask_predictions,
    ask_when,
    asking,
)
from app.forms.planned import ask_planned
from app.forms.stock import ask_count, with_count
from app.session import store
from app.tables.worklist import item_labels
from core.decisions.kinds.registry import kind_of
from core.decisions.new_rows import can_skip
from core.decisions.request import DecisionRequest
from core.decisions.table import DecisionTable, decide
from core.evaluation.groups import without_quotas
from core.options.validation import explained
from core.problems.template import Template
from db.runs import Run, read_policy
from db.studies import StoredStudy

_OFFERED = 2_000  # items to leave out, from the top of the list. Any other can be typed in


@dataclass(frozen=True)
class Job:
    form: Form
    stored: StoredStudy
    run: Run
    rows: NewRows
    request: DecisionRequest

    @property
    def template(self) -> Template:
        return self.stored.study.problem.changed(self.run.setting)

    @property
    def key(self) -> tuple[object, ...]:
        """A cache key for the job's decisions, made of its run and its request."""
        return self.run.id, repr(self.request)

    def changed(self, changes: Mapping[str, Any] | None = None, **options: Any) -> Self:
        """Return a copy of this job with an updated request.

        `changes` override known numbers, such as the budget, on top of earlier changes. `options` replace other
        fields.
        """
        options["changes"] = {**self.request.changes, **(changes or {})}
        return replace(self, request=self.request.model_copy(update=options))

    def decided(self) -> DecisionTable:
        """Return the job's decisions, solving them only once. Nothing is recorded in a plan."""

        def solve() -> DecisionTable:
            study, policy = self.stored.study, read_policy(store(), self.run.id)
            return decide(study, self.stored.files, policy, self.request)

        with asking(self.form, self.stored), st.spinner("Deciding…"):
            return self.form.draft.once(self.key, solve)

    def without_quotas(self) -> DecisionTable | None:
        lifted = without_quotas(self.template.changed(self._own_changes))
        return self.changed(lifted).decided() if lifted else None

    @property
    def _own_changes(self) -> dict[str, Any]:
        return {key: value for key, value in self.request.changes.items() if key not in self.rows.changes}


def ask_job(
    form: Form,
    stored: StoredStudy,
    run: Run,
    scenarios: int | None,
    rows: NewRows | None,
    from_record: Callable[[Job], DecisionTable] | None = None,
) -> Job | None:
    """Ask for the options of a decision, such as its date and limits, and return the job.

    It is None without `rows` or the predictions that a run needs, or if goods that keep have neither a stock count nor
    `from_record`, which decides from a plan's record. It decides once to learn which groups and items to offer, so
    bad rows raise InputError.
    """
    data, template = stored.study.data, stored.study.problem.changed(run.setting)
    takes_stock = rows is not None and kind_of(template).takes_stock
    count = ask_count(form, stored.study, is_tracked=from_record is not None) if takes_stock else None
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        ahead, date = ask_when(form, stored)
        changes = ask_numbers(form, template, data.population)
    if rows is None or (takes_stock and not (count or from_record)):
        return None
    with explained():  # the number of scenarios comes from the page's address
        request = DecisionRequest(
            files=rows.files,
            file=rows.name,
            dialect=rows.dialect,
            changes={**rows.changes, **changes},
            scenarios=scenarios,
            next_periods=ahead,
            date=date,
            planned=(),
        )
    if stored.study.method(run.label).needs_predictions:
        if (predicted := ask_predictions(form, request)) is None:
            return None
        request = predicted
    job = Job(form, stored, run, rows, with_count(request, *count) if count else request)
    first = from_record(job) if from_record and takes_stock else job.decided()
    with controls:
        rules = ask_group_rules(form, template, [] if first.groups is None else list(first.groups["group"]))
        skippable = can_skip(template, data)
        skip = ask_left_out(form, item_labels(first, _OFFERED)) if skippable else []
    return job.changed(rules, skip=tuple(skip), planned=ask_planned(form, first.planned))
