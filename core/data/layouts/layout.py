"""The interface of a layout: which rows make an instance, what its items are called, and which inputs it adds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Selection, Texts, owners, select
from core.data.parts import Fold, Part
from core.errors import InputError, Key, Notice
from core.problems.template import Template
from core.rows.encoding import Encoder, Input
from core.rows.items_file import ItemsFile
from core.rows.keys import folded, key_codes, standard_keys
from core.rows.options import Data
from core.rows.rows import Rows
from core.tables import Files

if TYPE_CHECKING:
    from core.history.inputs.timeline import Timeline


@dataclass(frozen=True)
class Ahead:
    """What is to be decided from a history: some periods or horizons after its last target, or from a date on."""

    count: int
    start: datetime | None
    study: Callable[[], "Layout"]  # reads the study's own rows, which takes time


@dataclass(frozen=True)
class Request:
    """What a layout is asked to arrange: a study's own rows, or new rows for one of its runs."""

    rows: Rows
    data: Data
    template: Template
    files: Files
    items_file: ItemsFile | None = None
    trained_items: Sequence[str] = ()  # for new rows: the items in the order that the run knows them in
    ahead: Ahead | None = None  # for new rows of a history
    strict: bool = True  # off for a stored study, which must open even if newer checks refuse its files

    @property
    def predicts_prices(self) -> bool:
        return self.template.parameters()[self.template.predict[0]].per_unit


@dataclass(frozen=True)
class ItemNames:
    """Each row's item, looked up on request. Workers cannot share an array of strings, as they do one of codes."""

    names: Texts  # (items,)
    codes: Ints  # (rows,)

    def __getitem__(self, rows: Selection) -> Texts:
        return self.names[self.codes[rows]]


@dataclass(frozen=True, kw_only=True)
class Layout(ABC):
    """Rows sorted into *units*, which the split deals out. A unit is an instance, unless `deals_rows`.

    A subclass needs only `name`, `summary` and `arrange`. The defaults suit a row per item of an instance.
    """

    name: ClassVar[str]
    summary: ClassVar[str]  # what a row is, such as "a row per decision"
    chosen_by_name: ClassVar[bool] = True  # whether a study asks for it with `layout = name`
    items_in_columns: ClassVar[bool] = False  # whether one row holds all the items of an instance
    deals_rows: ClassVar[bool] = False  # whether each fold makes its own instances out of single rows
    builds_inputs: ClassVar[bool] = False  # whether it needs no input from the files

    data: Data  # with the layout's own defaults filled in
    rows: Rows  # each unit's rows lie together, and the units are in order
    offsets: Ints  # (units + 1,) into the rows
    names: Texts  # (units,)
    times: Ints | None = None  # (units,) seconds, if the instances are dated
    items: tuple[str, ...] = ()  # those that recur, in the order that a list of numbers refers to
    item_codes: Ints | None = None  # (rows,) each row's position in `items`, or else in its instance
    item_names: Texts | ItemNames | None = None  # (rows,) as written, where a row is an item
    items_file: ItemsFile | None = None
    built: tuple[Input, ...] = ()  # inputs that the layout adds to those of the files
    notices: tuple[Notice, ...] = ()

    @classmethod
    @abstractmethod
    def arrange(cls, request: Request) -> Self: ...

    @classmethod
    def describes(cls, data: Data) -> bool:
        return data.layout == cls.name

    @classmethod
    def reshape(cls, rows: Rows, data: Data, template: Template) -> tuple[Rows, Data, Template]:
        """Bring a file into the form that `arrange` needs, with the keys and targets bound to any new columns."""
        return rows, data, template

    @classmethod
    def rows_to_learn_from(
        cls, rows: Rows, data: Data, template: Template
    ) -> tuple[Rows, tuple[Notice, ...]]:
        """A study's rows without those that serve only to decide, and a notice of any that are left out."""
        return rows, ()

    @classmethod
    def default_inputs(cls, rows: Rows, data: Data, spare: Sequence[str]) -> Sequence[str]:
        """The inputs of a study that names none, among the columns that have no other role."""
        return spare

    @classmethod
    def with_inputs(
        cls, rows: Rows, data: Data, template: Template, chosen: Sequence[str]
    ) -> tuple[Data, list[Notice]]:
        """A study's `data` with the `chosen` columns written out. `rows` include those that serve only to decide."""
        return data.model_copy(update={"inputs": tuple(chosen)}), []

    @classmethod
    def input_columns(cls, rows: Rows, data: Data) -> Sequence[str]:
        """The study's inputs that are read as they stand in the file."""
        return data.inputs or ()

    @classmethod
    def one_decision(cls, data: Data) -> str:
        """Completes "There is one decision per ..."."""
        return f"“{'” and “'.join(data.instance)}”" if data.instance else "row of your data"

    def __len__(self) -> int:
        return len(self.names)

    @property
    def items_per_row(self) -> int:
        return len(self.items) if self.items_in_columns else 1

    @property
    def period(self) -> str | None:
        """The step from one date to the next, if the rows are a history."""
        return None

    # Reading the parameters

    def bind(self, template: Template) -> Template:
        """The template with its parameters bound to columns of `rows`, where the layout has made its own."""
        return template

    def instance_starts(self) -> Ints:
        """(rows,) The first of the rows with which each row shares its per-instance parameters."""
        return self.offsets[owners(self.offsets)]

    # Splitting

    def part(self, units: Ints, name: str, rng: np.random.Generator) -> Part:
        """The instances that some units make. `name` says which part of the split they are."""
        return Part(*select(self.offsets, units), self.names[units])

    def check_split(self, fold: Fold) -> None:  # noqa: B027
        """Refuse a split on which no honest test is possible."""

    # New rows

    @classmethod
    def lead(cls, data: Data) -> int:
        """How many periods a run can decide past the end of a file. 0 where the file's rows are the instances."""
        return 0

    @classmethod
    def apply_changes(cls, data: Data, changes: dict[str, Any]) -> Data:
        """Take the layout's own keys out of what was changed for deciding, and apply them."""
        return data

    def to_decide(self) -> Part:
        return Part(np.arange(len(self.rows)), self.offsets, self.names)

    def inputs_for(self, inputs: Sequence[Input], encoder: Encoder, rows: Ints) -> Sequence[Input]:
        """The inputs as a predictor that was trained with `encoder` should see them on these rows."""
        return inputs

    def own_scale(self, rows: Ints) -> tuple[Floats, Floats] | None:
        """The `level` and `size` of `Features`, if each row is predicted on a scale of its own."""
        return None

    def in_own_units(self, one: Input) -> Input:
        """An input under the name and with the values that its user would know."""
        return one

    def surprises(self, inputs: Sequence[Input], encoder: Encoder, rows: Ints) -> Iterator[Notice]:
        """What these rows hold that training never saw."""
        return encoder.surprises(inputs, rows)

    def is_constant_per_item(self, column: str) -> bool:
        """For a history: whether a column of `rows` has one value for each item, in all the periods."""
        return False

    def recent_targets(self) -> pd.DataFrame | None:
        """The columns date, item and value, for drawing the past beside the decisions."""
        return None

    # For a plan's record, which must know an instance and its rows again in later files

    @classmethod
    def written_keys(cls, rows: Rows, data: Data) -> Texts:
        """(rows,) What the study's key columns say, if anything."""
        return standard_keys(rows, (*data.instance, *data.item))

    def row_keys(self, rows: Ints) -> Texts:
        return self.written_keys(self.rows.take(rows), self.data)

    def instance_keys(self, part: Part) -> Texts | None:
        """(instances,) None where no column names them."""
        firsts = self.rows.take(part.rows[part.offsets[:-1]])
        return folded(standard_keys(firsts, self.data.instance)) if self.data.instance else None

    @classmethod
    def past_targets(cls, request: Request, awaited: Sequence[Texts]) -> tuple[Texts, Floats] | None:
        """For a history: the `row_keys` and the value of all that a file says, or implies of the `awaited` keys."""
        return None

    def watched(self) -> tuple[Input, ...]:
        """What should be watched for drift, besides the inputs of the files."""
        return ()

    @classmethod
    def watched_titles(cls, template: Template) -> Mapping[str, str]:
        """What a warning calls each of `watched`, at the start of a sentence."""
        return {}

    # For the methods that read the data themselves

    @property
    def has_keys(self) -> bool:
        """Whether the study's keys tell every row from the others."""
        return bool(self.data.item or (self.data.instance and self.items_in_columns))

    @property
    def has_blank_targets(self) -> bool:
        """Whether a blank cell among the targets means that the item is absent."""
        return False

    def seasons(self, rows: Ints) -> Floats:
        raise InputError("This method needs ", Key("history", table="data"), ".")

    def timeline_of(self, rows: Ints) -> "Timeline":
        """What each of these rows can see of its item's past."""
        raise InputError("This method needs ", Key("history", table="data"), ".")

    def pasts(self, rows: Ints) -> list[tuple[Floats, int]]:
        raise InputError("This method needs ", Key("history", table="data"), ".")

    def as_outputs(self, rows: Rows, columns: Sequence[str]) -> Floats:
        """(rows, outputs) The numbers in some columns that mirror the predicted ones. `rows` match the layout's."""
        return np.column_stack([rows.numbers(column) for column in columns])

    def shared_keys(self, other: Rows) -> Ints:
        """A number for each row of another file and then of `rows`, equal where their keys are."""
        keys = (*self.data.instance, *self.data.item)
        # As between the study's own files, letter case counts only where it tells two keys apart.
        fold = key_codes([self.rows], keys, fold=True).max() + 1 == len(self.rows)
        return key_codes([other, self.rows], keys, fold=fold)
