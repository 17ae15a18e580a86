"""Benefits from a trial within a log: what one treatment adds to the sum of a person's next outcomes.

The target is the trial's doubly robust score for that sum. It measures one changed treatment while all the others
stay as the log gave them (Baek et al., arXiv 2303.12206).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt

from core.arrays import Bools, Floats
from core.data.assignment import Assignment
from core.data.instances import Unknown
from core.data.layouts.layout import Layout
from core.data.targets import log_chances
from core.data.targets.arms import read_logged_arms
from core.data.targets.balance import misstated_arm, uneven_columns
from core.data.targets.chances import design_matrix
from core.data.targets.outcome_model import OutcomeModel
from core.data.targets.targets import Observations
from core.data.targets.trial import CROSS_FITS, Trial, compared_column, doubly_robust
from core.errors import InputError, Key, Notice
from core.history.columns.roles import rows_with_constant
from core.history.log.log import LogRows
from core.history.request import Quantity, Treatment
from core.problems.template import Template, predicted_alternatives
from core.rows.encoding import Input
from core.rows.keys import key_codes
from core.rows.rows import Rows

MOST_FITTED = 100_000  # rows of one arm that its model of the outcomes learns from


class LoggedTrial(Trial):
    """A lasting benefit, estimated from a log in which the same people may be treated in any period."""

    randomised: bool | None = Field(  # type: ignore[assignment]
        None,
        title="Chance decided who was treated",
        description="False if staff or the people themselves chose. By default true, unless `depends_on` is given.",
    )
    lasts: PositiveInt | Literal["auto"] = Field(
        "auto",
        title="Periods that an effect lasts",
        description="The benefit is what a treatment adds to the outcomes of so many periods. By default 6, and at "
        "most a fifth of the log.",
    )
    recorded: str | None = Field(
        None,
        title="Recorded chances",
        description="The column in which a plan's retraining writes the chances that its lots gave.",
    )
    recorded_alone: bool | None = Field(
        None, title="Recorded rows alone", description="Whether a retraining learns from no other row."
    )

    @classmethod
    def read(cls, bound: Any) -> Self | None:
        return cls.model_validate(bound) if isinstance(bound, dict) and "lasts" in bound else None

    @property
    def by_chance(self) -> bool:
        return self.recorded_alone or (not self.depends_on if self.randomised is None else self.randomised)

    def without_record(self) -> Self:
        return self.model_copy(update={"recorded": None, "recorded_alone": None})

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        """The treatment alone, since a row's outcome is known before it."""
        return (self.treatment,)

    @property
    def design_columns(self) -> tuple[str, ...]:
        return *self.chance_columns, *filter(None, [self.recorded]), self.outcome

    def quantity(self, name: str, template: Template) -> Quantity:
        if "rest" not in template.parameters():
            raise InputError(
                f"a log of treatments cannot go with the template '{template.name}'. Take ",
                Key("template", "outreach"),
                ", 'top_k' or 'offers'.",
                code="not_applicable",
                at=("problem", name),
            )
        treatment = Treatment(
            column=self.treatment,
            arms=partial(
                read_logged_arms,
                column=self.treatment,
                control=self.control,
                offers=predicted_alternatives(template),
            ),
            lasts=self.lasts if isinstance(self.lasts, int) else None,
            sign=1 if self.better == "higher" else -1,
            in_trial=self._in_trial,
            reasons=self.depends_on,
        )
        return Quantity(name, (self.outcome,), template.parameters()[name], treatment)

    def as_stated(self, quantity: Quantity) -> dict[str, Any]:
        assert quantity.treatment
        return self.model_dump(exclude_none=True) | {
            "lasts": quantity.treatment.lasts,
            "randomised": self.without_record().by_chance,
        }

    def check_layout(self, unknown: Unknown, layout: Layout) -> None:
        if layout.data.history is None:
            raise InputError(
                Key("lasts"),
                " follows people from one period to the next, so it needs ",
                Key("history", table="data"),
                ".",
                code="missing_option",
            )
        if layout.rows.find(self.treatment) == layout.rows.column(self.outcome, Key("outcome")):
            raise InputError(
                f"'{self.outcome}' is both the treatment and the outcome.",
                code="bad_option",
                at=("problem", unknown.name),
            )
        for name in self.depends_on:
            layout.rows.column(name, Key("depends_on"))

    def assigned_group(self, rows: Rows, template: Template) -> str | None:
        return None

    def assignment(
        self, layout: Layout, log: LogRows, past: Sequence[Input], template: Template
    ) -> Assignment:
        """Find each row's chance of treatment: as stated, estimated from `depends_on`, or its period's share.

        `past` are the inputs from each person's own past. Whoever chooses whom to treat can see that, so it always
        counts among their reasons.
        """
        rows, offers = layout.rows, predicted_alternatives(template)
        recorded = rows.numbers(self.recorded) if self.recorded else np.full(len(rows), np.nan)
        chances, in_trial = np.full((max(len(offers), 1) + 1, len(rows)), np.nan), self._in_trial(rows)
        drawn, others = in_trial & ~np.isnan(recorded), np.flatnonzero(in_trial & np.isnan(recorded))
        chances[:2, drawn] = 1 - recorded[drawn], recorded[drawn]
        if len(others):
            some = replace(layout, rows=rows.take(others))
            chances[:, others] = self._chances(
                some, log.take(others), [one.take(others) for one in past], template
            )
        return Assignment.of(log.arms.astype(np.int64), chances)

    def _chances(self, layout: Layout, log: LogRows, past: Sequence[Input], template: Template) -> Floats:
        rows, offers = layout.rows, predicted_alternatives(template)
        count, eligible = max(len(offers), 1) + 1, np.ones(len(rows), bool)
        for column in template.bound_columns("eligible"):
            eligible &= rows.numbers(column) != 0
        running = log_chances.in_running(log, eligible)
        if self.propensity is not None:
            return self._as_stated(rows, offers, running | bool(self.chance_columns))
        if not self.depends_on:
            return log_chances.period_shares(log, running, count)
        own = set(map(rows.find, (self.outcome, self.treatment)))
        named = dict.fromkeys(
            column for column in map(rows.column, self._reasons(layout)) if column not in own
        )
        reasons = [*(compared_column(layout, one) for one in named), *past, *log_chances.recent_outcomes(log)]
        return log_chances.from_reasons(log, running, count, reasons)

    def _reasons(self, layout: Layout) -> list[str]:
        """Return `depends_on`, and if people chose, every input that never changes for a person: they saw those too."""
        if self.by_chance or not self.depends_on:
            return list(self.depends_on)
        rows, people = layout.rows, key_codes([layout.rows], layout.data.item, fold=True)
        lasting = (
            one for one in layout.data.inputs or () if rows_with_constant(rows, one, people) is not None
        )
        return [*self.depends_on, *lasting]

    def values(self, unknown: Unknown, observations: Observations) -> Floats:
        """Score each row, (rows, treatments). Outside the overlap nothing shows a benefit, and the score is 0."""
        log, assignment = observations.log, observations.assignment
        ahead, judged = log.log.sums_ahead[log.entries], assignment.overlap
        expected = _expected_sums(observations, ahead)
        scores = doubly_robust(assignment.arms, np.where(judged, assignment.chances, 1.0), ahead, expected)
        return scores * (log.log.sign * judged[:, None])

    def warnings(self, observations: Observations) -> Iterator[Notice]:
        self._check_balance(observations)
        if not self.by_chance:
            yield Notice(
                "not_randomised",
                "Chance did not decide who was treated. Any reason for treating that is not in the data is mixed "
                "into the estimated benefits. To be sure of what the treatment does, give some of it by lot.",
            )

    def _check_balance(self, observations: Observations) -> None:
        """Refuse arms that differ, beyond chance, in anything that their chances do not allow for."""
        layout, template, log = observations.layout, observations.template, observations.log
        rows, assignment = layout.rows, observations.assignment
        judged = np.flatnonzero(assignment.overlap)
        arms, chances, units = assignment.arms[judged], assignment.chances[:, judged], np.arange(len(judged))
        if len(np.unique(arms)) < len(chances):
            return
        if self.recorded:
            self._check_followed(rows, assignment)
        if self.propensity is not None and (number := misstated_arm(arms, chances, units)) is not None:
            raise self._misstated(rows, arms, chances, number, "treated" if number else "untreated")
        used = set(map(rows.find, (*(layout.data.inputs or ()), *template.known_columns())))
        used -= set(map(rows.find, (*self._reasons(layout), self.outcome, self.treatment)))
        columns = [compared_column(layout, column) for column in rows.views if column in used]
        if not self.depends_on:
            columns += [
                Input(rows.column(one.past_of), one.values) for one in observations.inputs if one.past_of
            ]
        ahead = log.log.sums_ahead[log.entries[judged]]
        if uneven := uneven_columns([one.take(judged) for one in columns], arms, chances, ahead, units):
            raise self._uneven(uneven, layout, template)

    def _check_followed(self, rows: Rows, assignment: Assignment) -> None:
        """Refuse a log whose treatments are clearly not those that the plan's lots gave."""
        own = np.flatnonzero(assignment.overlap & ~np.isnan(rows.numbers(str(self.recorded))))
        arms, chances = assignment.arms[own], assignment.chances[:, own]
        if len(own) and misstated_arm(arms, chances, np.arange(len(own))) is not None:
            raise InputError(
                self._where(rows),
                f": of the rows that went by this plan's lots, {(arms > 0).mean():.1%} are treated, but the lots chose "
                f"{chances[1].mean():.1%}. Mark everyone who was listed, whether or not they were reached.",
                code="not_randomised",
            )

    def _ways_to_settle(self, column: str, layout: Layout, template: Template) -> Iterator[str | Key]:
        if column not in map(layout.rows.find, (self.outcome, self.treatment, *layout.data.past_inputs)):
            yield from super()._ways_to_settle(column, layout, template)
            return
        yield from ("It seems to have guided who was treated. Name it in the trial's ", Key("depends_on"))
        yield from (", in place of ", Key("propensity"), ".") if self.propensity is not None else (".",)
        if column == layout.rows.find(self.outcome):
            yield from (
                " If a row's outcome came after its treatment, leave out ",
                Key("history", table="data"),
                ".",
            )

    def _as_stated(self, rows: Rows, offers: Sequence[str], running: Bools) -> Floats:
        """Return the stated chances, (arms, rows). A blank, or a row that was not `running`, is NaN."""
        stated = self._stated_chances(offers)
        each = [rows.numbers(one) if isinstance(one, str) else np.full(len(rows), one) for one in stated]
        chances = np.array([1 - np.sum(each, axis=0), *each])
        for row in np.flatnonzero((chances < -1e-9).any(axis=0))[:1]:
            raise InputError(
                rows.place(row, self.chance_columns[0]) if self.chance_columns else Key("propensity"),
                ": a chance of treatment must be between 0 and 1, and several must add up to at most 1.",
                code="bad_value",
            )
        return np.where(running & ~np.isnan(chances[0]), chances, np.nan)

    def _in_trial(self, rows: Rows) -> Bools:
        """Mark the rows whose chance is known or can be found, (rows,). A plan's count only if a lot decided them."""
        stated = [~np.isnan(rows.numbers(column)) for column in self.chance_columns]
        usual = np.all([np.full(len(rows), not self.recorded_alone), *stated], axis=0)
        if self.recorded is None:
            return usual
        recorded = rows.numbers(self.recorded)
        return np.where(np.isnan(recorded), usual, (recorded > 0) & (recorded < 1))


def _expected_sums(observations: Observations, ahead: Floats) -> Floats:
    """Predict each row's sum of outcomes under every arm, (arms, rows), by a ridge regression for each arm.

    A person's rows share their outcomes, so cross-fitting keeps all of them out of the models that predict one.
    """
    log, assignment = observations.log, observations.assignment
    design, folds = design_matrix(observations.inputs, observations.encoder), log.people % CROSS_FITS
    train = np.random.default_rng(0).permutation(observations.train[assignment.overlap[observations.train]])
    expected = np.zeros(assignment.chances.shape)
    for fold in range(CROSS_FITS):
        own = np.flatnonzero(folds == fold)
        predicted = design[own]
        for arm in range(len(expected)):
            fitted = train[(folds[train] != fold) & (assignment.arms[train] == arm)][:MOST_FITTED]
            if len(fitted) >= CROSS_FITS:
                expected[arm, own] = OutcomeModel.fitted(design[fitted], ahead[fitted], 10.0).predict(
                    predicted
                )
            else:
                expected[arm, own] = expected[0, own]
    # What a whole period has in common, such as a holiday, is no part of any benefit.
    periods, judged = log.periods - log.periods.min(), assignment.overlap
    errors = judged * (ahead - expected[assignment.arms, np.arange(len(ahead))])
    return expected + (np.bincount(periods, errors) / np.maximum(np.bincount(periods, judged), 1))[periods]
