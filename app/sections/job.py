"""One job of deciding, on the Decide page and a plan's page alike: its questions, and the decisions that they give."""

from dataclasses import dataclass, replace
from typing import Any, Self

import streamlit as st

from app.forms.draft import Form
from app.forms.new_rows import NewRows, ask_group_rules, ask_left_out, ask_numbers, ask_when, asking
from app.session import store
from app.tables.worklist import item_labels
from core.decisions.new_rows import can_skip
from core.decisions.table import DecisionTable, decide
from core.evaluation.groups import without_quotas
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
    arguments: dict[str, Any]  # the keywords of `decide`

    @property
    def template(self) -> Template:
        return self.stored.study.problem.changed(self.run.setting)

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for equal jobs on one upload."""
        return self.run.id, self.rows.name, repr(self.arguments)

    def changed(self, changes: dict[str, Any], **arguments: Any) -> Self:
        return replace(
            self, arguments=self.arguments | arguments | {"changes": self.arguments["changes"] | changes}
        )

    def decided(self) -> DecisionTable:
        """This records nothing."""

        def solve() -> DecisionTable:
            study, policy = self.stored.study, read_policy(store(), self.run.id)
            return decide(study, self.stored.files, policy, self.rows.files, self.rows.name, **self.arguments)

        with asking(self.form, self.stored), st.spinner("Deciding…"):
            return self.form.draft.once(self.key, solve)

    def without_quotas(self) -> DecisionTable | None:
        lifted = without_quotas(self.template.changed(self._own_changes))
        return self.changed(lifted).decided() if lifted else None

    @property
    def _own_changes(self) -> dict[str, Any]:
        return {
            key: value for key, value in self.arguments["changes"].items() if key not in self.rows.changes
        }


def ask_job(
    form: Form, stored: StoredStudy, run: Run, scenarios: int | None, rows: NewRows | None
) -> Job | None:
    """The groups and the items to choose among come from a first decision, so this may refuse the rows."""
    data, template = stored.study.data, stored.study.problem.changed(run.setting)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        ahead, date = ask_when(form, stored)
        changes = ask_numbers(form, template, data.population)
    if rows is None:
        return None
    arguments = {"scenarios": scenarios, "next_periods": ahead, "date": date, "dialect": rows.dialect}
    job = Job(form, stored, run, rows, arguments | {"changes": {**rows.changes, **changes}, "skip": []})
    first = job.decided()
    with controls:
        rules = ask_group_rules(form, template, [] if first.groups is None else list(first.groups["group"]))
        skippable = can_skip(template, data)
        skip = ask_left_out(form, item_labels(first, _OFFERED)) if skippable else []
    return job.changed(rules, skip=skip)
