"""Benefits from a randomised trial: each row's doubly robust score, an unbiased and very noisy stand-in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from core.arrays import Floats, Ints
from core.data.assignment import LEAST
from core.data.instances import Unknown
from core.data.layouts.layout import Layout
from core.data.targets.arms import arm_key, read_arms
from core.data.targets.balance import UnevenArmsError, misstated_arm, uneven_columns
from core.data.targets.chances import design_matrix, estimated_chances, missing_arm
from core.data.targets.outcome_model import OutcomeModel
from core.data.targets.targets import Observations, Targets
from core.data.targets.whole_groups import whole_groups
from core.errors import InputError, Key, Location, Notice, OptionError, listing
from core.problems.binding import Parameter
from core.problems.template import Template, predicted_alternatives
from core.rows.encoding import Input
from core.rows.extreme_values import refuse_extreme
from core.rows.keys import first_rows, key_codes
from core.rows.options import Columns
from core.rows.rows import Rows
from core.tables import Table

CROSS_FITS = 5


class Trial(Targets):
    """A benefit that nobody observes, estimated from a randomised trial."""

    observed = False

    treatment: str = Field(
        title="Treatment", description="The column that says who was treated: 1 or 0, or each row's arm."
    )
    outcome: str = Field(title="Outcome", description="The column that holds what happened afterwards.")
    control: str | int | float | None = Field(
        None,
        title="Control",
        description="The arm that got nothing. By default it is 0, no, or the arm with a name such as control.",
    )
    propensity: float | str | dict[str, float | str] | None = Field(
        None,
        title="Chance of treatment",
        description="A number or a column, between 0.02 and 0.98. With several offers, a table of one for each. "
        "By default, the share that was treated.",
    )
    depends_on: Columns = Field(
        (),
        title="Chance depended on",
        description="Columns by which the chance of treatment differed, such as the site. It is estimated from them.",
    )
    randomised: bool = Field(
        True,
        title="Chance decided who was treated",
        description="False if staff or the people themselves chose. No gain can then be proven.",
    )
    better: Literal["higher", "lower"] = Field(
        "higher", title="Better outcomes are", description="Lower for an outcome such as dropping out."
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.propensity is not None and self.depends_on:
            raise OptionError(
                "give ",
                Key("propensity"),
                " or ",
                Key("depends_on"),
                ", not both",
                code="conflicting_options",
            )
        return self

    @property
    def by_chance(self) -> bool:
        return self.randomised

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return self.treatment, self.outcome

    @property
    def outcome_measure(self) -> tuple[str, bool]:
        return self.outcome, self.better == "lower"

    @property
    def design_columns(self) -> tuple[str, ...]:
        return self.chance_columns

    @property
    def chance_columns(self) -> tuple[str, ...]:
        given = self.propensity.values() if isinstance(self.propensity, dict) else [self.propensity]
        return tuple(chance for chance in given if isinstance(chance, str))

    @property
    def observed_columns(self) -> tuple[str, ...]:
        return (self.outcome,)

    def for_history(self) -> dict[str, Any]:
        return {"lasts": "auto"} | super().for_history()

    def observe(self, rows: Rows, name: str, parameter: Parameter) -> Floats:
        return rows.numbers(self.outcome)[:, None] * (1 if self.better == "higher" else -1)

    def check_outcomes(self, rows: Rows, studied: Iterable[Table]) -> None:
        """Refuse a plan's outcome other than 1 or 0, if the study's outcomes were all 1 or 0.

        A slip such as 11, or 2 for no, would falsify the effect.
        """
        values = rows.numbers(self.outcome)
        if not (others := ~np.isin(np.nan_to_num(values), (0, 1))).any():
            return
        if any(
            np.isin(np.nan_to_num(table.numbers(self.outcome)), (0, 1)).all()
            for table in studied
            if table.find(self.outcome)
        ):
            raise InputError(
                rows.place(others.argmax(), self.outcome),
                f": the outcome is {values[others][0]:g}, but in the study it is always 1 or 0, for yes or no. "
                "Correct it, or leave it blank if it is not known.",
                code="bad_value",
            )

    def check_layout(self, unknown: Unknown, layout: Layout) -> None:
        mark = unknown.parameter
        if layout.items_in_columns or mark.per != "item" or (mark.several and not unknown.alternatives):
            keys = Key("cohort_size"), " or ", Key("instance", table="data")
            raise InputError(
                "a trial needs a row per person. Set ",
                *keys,
                ".",
                code="not_applicable",
                at=("problem", unknown.name),
            )
        for name in self.depends_on:
            if layout.rows.column(name, Key("depends_on")) in map(layout.rows.find, self.outcome_columns):
                message = f" names '{name}', which was not known before the treatment."
                raise InputError(
                    Key("depends_on"), message, code="not_applicable", at=("problem", unknown.name)
                )

    def assigned_group(self, rows: Rows, template: Template) -> str | None:
        arm, _ = read_arms(rows, self.treatment, self.control, predicted_alternatives(template))
        taken = set(map(rows.find, (*self.outcome_columns, *self.design_columns, *self.depends_on)))
        return whole_groups(rows, arm, [column for column in rows.views if column not in taken])

    def values(self, unknown: Unknown, observations: Observations) -> Floats:
        """Estimate each row's benefit from each treatment, negated if lower outcomes are better."""
        arm, chances = self._assignment(observations)
        outcome = observations.layout.rows.filled(self.outcome, "the outcome")
        design = design_matrix(observations.inputs, observations.encoder)
        expected = _expected_outcomes(design, arm, outcome, observations.train)
        scores = doubly_robust(arm, chances, outcome, expected)
        return scores if self.better == "higher" else -scores

    def warnings(self, observations: Observations) -> Iterator[Notice]:
        self._check_balance(observations)
        refuse_extreme(observations.layout.rows, self.outcome)
        if not self.randomised:
            yield Notice(
                "not_randomised",
                "Chance did not decide who was treated, so the estimated benefits mix the treatment's effect with "
                "the reasons for giving it. To learn what it does, treat some people at random.",
            )

    def _check_balance(self, observations: Observations) -> None:
        """Refuse arms that differ, beyond chance, in anything that is taken to be known before the treatment."""
        layout, template = observations.layout, observations.template
        rows, (arm, chances), units = layout.rows, self._assignment(observations), self._units(observations)
        if self.propensity is not None and (number := misstated_arm(arm, chances, units)) is not None:
            name = read_arms(rows, self.treatment, self.control, predicted_alternatives(template))[1][number]
            raise self._misstated(rows, arm, chances, number, name)
        inputs = layout.data.inputs or ()
        used = set(map(rows.find, (*inputs, *template.known_columns(), *layout.data.instance)))
        used -= set(map(rows.find, self.depends_on))
        columns = [compared_column(layout, column) for column in rows.views if column in used]
        if uneven := uneven_columns(columns, arm, chances, rows.numbers(self.outcome), units):
            raise self._uneven(uneven, layout, template)

    def _misstated(self, rows: Rows, arm: Ints, chances: Floats, number: int, name: str) -> InputError:
        return InputError(
            self._where(rows),
            f": {(arm == number).mean():.1%} of the rows are {name}, but ",
            Key("propensity"),
            f" gives them a chance of {chances[number].mean():.1%}. Correct it, or leave it out.",
            code="not_randomised",
        )

    def _uneven(self, columns: Sequence[str], layout: Layout, template: Template) -> UnevenArmsError:
        verb = "differs" if len(columns) == 1 else "differ"
        return UnevenArmsError(
            Location(layout.rows.file(columns[0])),
            f": {listing(columns)} {verb} between the trial's arms by more than chance explains, which would "
            "make every benefit wrong. ",
            *self._ways_to_settle(columns[0], layout, template),
            columns=columns,
        )

    def _ways_to_settle(self, column: str, layout: Layout, template: Template) -> Iterator[str | Key]:
        rows = layout.rows
        if column in map(rows.find, template.known_columns()):
            yield f"'{column}' must hold what was known before the treatment: a cost is what treating would cost, "
            yield "for the controls too. "
        elif column not in map(rows.find, layout.data.instance):
            yield from ("If such a column was recorded after the treatment, name it in ", Key("exclude"))
            yield from (" or leave it out of ", Key("inputs"), ". ")
        yield from ("If the chance of treatment depended on it, name it in the trial's ", Key("depends_on"))
        yield from (", in place of ", Key("propensity"), ".") if self.propensity is not None else (".",)
        if self.by_chance:
            yield from (" If people chose who was treated, also set ", Key("randomised", False), ".")

    def _units(self, observations: Observations) -> Ints:
        """Number what was randomised, (rows,): each row, or its group if whole groups were given an arm."""
        rows = observations.layout.rows
        group = self.assigned_group(rows, observations.template)
        return key_codes([rows], [group]) if group else np.arange(len(rows))

    def _where(self, rows: Rows) -> Location:
        return Location(rows.file(self.treatment), column=self.treatment)

    def _assignment(self, observations: Observations) -> tuple[Ints, Floats]:
        """Each row's arm (rows,), and its chance of every arm (arms, rows)."""
        rows, train, offers = (
            observations.layout.rows,
            observations.train,
            predicted_alternatives(observations.template),
        )
        arm, names = read_arms(rows, self.treatment, self.control, offers)
        counts, where = np.bincount(arm[train], minlength=len(names)), self._where(rows)
        if counts.min() < CROSS_FITS:
            raise InputError(
                where,
                f": a trial needs at least {CROSS_FITS} {names[counts.argmin()]} rows in the training part, "
                f"and has {counts.min()}. Add more, or remove that arm.",
                code="too_little_data",
            )
        if self.depends_on:
            return arm, self._estimated_chances(observations, arm, names)
        stated = self._stated_chances(offers) if self.propensity is not None else counts[1:] / len(train)
        each = [
            rows.filled(one, "the chance") if isinstance(one, str) else np.full(len(rows), one)
            for one in stated
        ]
        chances = np.array([1 - np.sum(each, axis=0), *each])
        for number, row in np.argwhere(chances < LEAST - 1e-12)[:1]:
            columns = [
                one for one in (stated[number - 1 : number] if number else stated) if isinstance(one, str)
            ]
            raise InputError(
                rows.place(row, columns[0])
                if columns
                else where
                if self.propensity is None
                else Key("propensity"),
                f": the chance of being {names[number]} is {chances[number, row]:.3g}. Each arm's must be between "
                f"{LEAST} and {1 - LEAST}, or a few rows would decide every estimate.",
                code="not_randomised",
            )
        return arm, chances

    def _estimated_chances(self, observations: Observations, arm: Ints, names: Sequence[str]) -> Floats:
        layout, units = observations.layout, self._units(observations)
        rows, firsts = layout.rows, first_rows(units)
        columns = list(dict.fromkeys(map(rows.column, self.depends_on)))
        chances = estimated_chances(
            [compared_column(layout, one).take(firsts) for one in columns], arm[firsts]
        )
        if missing := missing_arm(arm[firsts], chances):
            number, rare = missing
            raise InputError(
                rows.place(firsts[rare[0]], columns[0]),
                f": by {listing(columns)}, this row and {np.isin(units, rare).sum() - 1:,} more had almost no "
                f"chance of being {names[number]}, so nothing shows what the treatment does for them. Remove "
                "them. If a column was recorded after the treatment, move it from ",
                Key("depends_on"),
                " to ",
                Key("exclude"),
                ".",
                code="not_randomised",
            )
        return np.clip(chances, LEAST, 1 - LEAST)[:, units]

    def _stated_chances(self, offers: Sequence[str]) -> list[Any]:
        """List the propensity that the study states for each arm but the control, as a number or a column's name."""
        given = self.propensity
        if isinstance(given, dict) and sorted(map(arm_key, given)) == sorted(map(arm_key, offers)) != []:
            by_key = {arm_key(offer): chance for offer, chance in given.items()}
            return [by_key[arm_key(offer)] for offer in offers]
        if isinstance(given, dict) or (isinstance(given, str) and len(offers) > 1):
            wanted = f"a table with a chance for each of {listing(offers)}. The control has the rest"
            raise InputError(
                Key("propensity"),
                f" must be {wanted if offers else 'one number or one column'}.",
                code="bad_option",
            )
        return [given] * max(len(offers), 1)


def doubly_robust(arm: Ints, chances: Floats, outcome: Floats, expected: Floats) -> Floats:
    """Return each row's doubly robust score for each treatment a, (rows, treatments).

    mₐ - m₀ + 1[A = a](Y - mₐ) / pₐ - 1[A = 0](Y - m₀) / p₀

    A is the row's arm, 0 the control, and Y its outcome. p is its chance of each arm, and m its `expected` outcome in
    each, both (arms, rows).
    """
    errors = (arm == np.arange(len(chances))[:, None]) * (outcome - expected) / chances
    return np.ascontiguousarray((expected[1:] - expected[0] + errors[1:] - errors[0]).T)


def compared_column(layout: Layout, column: str) -> Input:
    """Read a column as an `Input`, for testing its balance between the arms.

    Dates count as numbers, and other keys as categories.
    """
    rows = layout.rows
    if rows.look(column) == "date":
        return Input(column, (rows.dates(column) - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
    if column in map(rows.find, (*layout.data.instance, *layout.data.item)) or rows.look(column) == "text":
        spellings, codes = rows.coded(column, blank_missing=True).pruned()
        return Input.of_text(column, spellings).take(codes)
    return Input(column, rows.numbers(column))


def _expected_outcomes(design: Any, arms: Ints, outcome: Floats, train: Ints) -> Floats:
    """Predict each row's outcome under every arm, (arms, rows), by a ridge regression for each arm.

    Cross-fitting keeps a row out of the models that predict it.
    """
    expected = np.zeros((arms.max() + 1, len(outcome)))
    for arm in range(len(expected)):
        members = train[arms[train] == arm]
        fold = np.full(len(outcome), -1)
        for some in (members, train[arms[train] != arm]):
            fold[some] = np.random.default_rng(0).permutation(len(some)) % CROSS_FITS
        for held_out in range(CROSS_FITS):
            fitted = members[fold[members] != held_out]
            predicted = OutcomeModel.fitted(design[fitted], outcome[fitted], 1.0).predict(design)
            expected[arm] += predicted * np.where(fold < 0, 1 / CROSS_FITS, fold == held_out)
    return expected
