"""The unencoded data that the methods without training read: rules, past values and external predictions."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.arrays import Coded, Floats, Ints
from core.data.assignment import Assignment
from core.data.external_predictions import NEW_PREDICTIONS, ExternalPredictions, as_outputs
from core.data.keys import Keys
from core.data.layouts.layout import Layout
from core.data.roles import outcome_columns, target_columns
from core.data.targets.registry import targets_of
from core.errors import InputError, Key, Location, listing
from core.history.inputs.timeline import Timeline
from core.history.log.log import LogRows
from core.history.log.table import LogTable
from core.history.table.table import HistoryTable
from core.problems.template import Template, predicted_alternatives
from core.tables import Files


@dataclass(frozen=True)
class RowSource:
    """The `Source` of a dataset's rows. Columns and files are read once, on first use."""

    layout: Layout
    history: HistoryTable | None
    keys: Keys
    template: Template
    files: Files
    deciding: bool  # whether the rows are new ones
    _read: dict[tuple[str, ...], Floats] = field(default_factory=dict)
    _external: dict[str, ExternalPredictions] = field(default_factory=dict)

    def columns(self, names: tuple[str, ...], rows: Ints) -> Floats:
        if names not in self._read:
            self._read[names] = self._columns(names)
        values = self._read[names][rows]
        if self.deciding and np.isnan(values).all():
            raise InputError(
                Location(self.layout.rows.file()),
                f": the rule goes by {listing(names)}, but that is blank on every row to decide. Fill it in.",
                code="no_data",
            )
        return values

    def named_items(self, rows: Ints) -> Coded | None:
        if self.history or self.layout.item_codes is None or not self.layout.items:
            return None
        return Coded(np.array(self.layout.items, dtype=object), self.layout.item_codes[rows])

    def seasons(self, rows: Ints) -> Floats:
        return self._timeline.seasons(rows)

    def timeline(self, rows: Ints) -> Timeline:
        return self._timeline.of_rows(rows)

    def pasts(self, rows: Ints) -> list[tuple[Floats, int]]:
        return list(self._timeline.pasts(rows))

    @property
    def log_table(self) -> LogTable:
        if not isinstance(self.history, LogTable):
            raise InputError("This method needs a log: a trial within a history.", code="not_applicable")
        return self.history

    def log(self, rows: Ints) -> LogRows:
        return self.log_table.log.take(rows)

    @cached_property
    def assignment(self) -> Assignment:
        table, (targets,) = self.log_table, targets_of(self.template).values()
        return targets.assignment(self.layout, table.log, table.built.inputs, self.template)

    def predictions(self, file: str, rows: Ints) -> Floats:
        file = NEW_PREDICTIONS if self.deciding else file
        if file not in self._external:
            table = self.files.table(file, self.layout.data)
            targets = target_columns(self.template) or predicted_alternatives(self.template)
            self._external[file] = ExternalPredictions.read(
                table, self.layout, self.history, self.keys, targets, self._width, self.deciding
            )
        return self._external[file].at(rows)

    @property
    def _timeline(self) -> Timeline:
        if self.history is None:
            raise InputError("This method needs ", Key("history", table="data"), ".", code="missing_option")
        return self.history.timeline

    @property
    def _width(self) -> int:
        """How many columns a rule or a file of predictions must give: one for each target column, or for each offer."""
        return len(predicted_alternatives(self.template)) or sum(
            targets.width for targets in targets_of(self.template).values()
        )

    def _columns(self, names: tuple[str, ...]) -> Floats:
        rows = self.layout.rows
        columns = [rows.column(name, "the rule") for name in names]
        outcomes = set(map(rows.find, outcome_columns(self.template)))
        if known_later := [column for column in columns if column in outcomes]:
            raise InputError(
                f"The rule cannot use '{known_later[0]}': it is known only after the decision.", code="leak"
            )
        if len(columns) == 1 and predicted_alternatives(self.template):
            columns *= self._width
        if len(columns) != self._width:
            raise InputError(
                f"The rule names {len(columns)} columns, but {self._width} are predicted. Give one for each.",
                code="mismatch",
            )
        if self.history:  # a rule's columns must be known ahead, even if they are no inputs
            self.history.require_ahead(columns)
        return as_outputs(rows, columns, self.history)
