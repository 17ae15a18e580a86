"""What the form calls each option and its values. Controls and messages both take their words from here."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic.fields import FieldInfo

from app.text import words
from core.data.targets.logged import LoggedTrial
from core.errors import InputError, Key, Message, Place
from core.methods.registry import METHODS
from core.options import Options
from core.predictors.registry import PREDICTORS
from core.problems.template import Template
from core.rows.options import Data, History, Split
from core.study.schema import Study

# These are asked only once the data raises them.
QUESTIONS = {
    "repeats": "Some dates have several rows for one item. What should be done with them?",
    "timezone": "The times seem to have a clock change. Where are they local?",
    "missing": "Some dates or items are absent. What should be done with such a gap?",
    "dates_mark": "Is each week named by its first day or by its last?",
}
FOLD = "More options"
GUESS = "A guess: please check."
NEEDED = ":red[Needed for the launch.]"
BY_CHANCE = "Did chance decide who was treated?"
KNOWN_AHEAD = "These columns change over time. Which are known before you decide?"
# The options whose control does not carry the option's own title.
LABELS = {
    "features": "Your data",
    "targets": "Outcomes (optional)",
    "items": "Items (optional)",
    "inputs": "Only these columns",
    "exclude": "Every other column, except",
    "history": "This is a history: learn from each item's own past",
    "sweep": "Values to try",
    "methods": "Methods to run",
}
CHOICES: dict[str, dict[Any, str]] = {
    "decimal": {".": "Point (1,234.5)", ",": "Comma (1.234,5)"},
    "date_order": {"day-first": "Day first", "month-first": "Month first"},
    "layout": {"wide": "A row per decision (wide)", "long": "A row per item of a decision (long)"},
    "kind": {
        "random": "A random part",
        "ordered": "The last part",
        "folds": "Several parts in turn (folds)",
        "column": "A column says which",
    },
    "repeats": {
        "sum": "Add them up",
        "mean": "Take their mean",
        "count": "Count them: each row is one",
        "refuse": "Nothing: I will correct the file",
    },
    "horizon": {"day": "Yes, a day at a time", "week": "A week at a time"},
    "period": {"15min": "quarter hour", "30min": "half hour"},
    "missing": {"zero": "Count it as zero", "skip": "Leave it out"},
    "dates_mark": {"start": "Its first day", "end": "Its last day"},
    "partial": {"skip": "Leave it out", "keep": "It is whole"},
    "randomised": {True: "Yes, it was drawn by lot", False: "No, staff or the people themselves chose"},
    "predictor": {"linear": "Linear", "mlp": "Neural network", "trees": "Boosted trees"},
}
WHEN_BLANK = {"country": "No holidays"}  # the options for which a blank does not mean "Automatic"
_TABLES = {"data": "The rows", "problem": "The decision", "split": "What is set aside for testing"}


def label_of(name: str, field: FieldInfo | None = None) -> str:
    return LABELS.get(name) or (field and field.title) or words(name)


def choice_of(name: str, value: object) -> str:
    usual = ("Yes" if value else "No") if isinstance(value, bool) else str(value).replace("_", " ")
    return CHOICES.get(name, {}).get(value) or usual


def pointer_to_question(error: InputError) -> str:
    """Return a sentence to append to an error, naming the form's question that would settle it, or "" if none would."""
    questions = [QUESTIONS[key.name] for key in error.keys if key.name in QUESTIONS]
    return f" {pointer_to(questions[0])}" if questions else ""


def pointer_to(question: str) -> str:
    return f"Answer the question above: “{question}”"


@dataclass(frozen=True)
class Controls:
    """Rewords errors and warnings for a page, so that they name its controls and not a study file's keys.

    It knows the controls of the data, and those of this template and these methods.
    """

    template: type[Options] = Template
    methods: Sequence[Mapping[str, Any]] = ()

    def message(self, fault: Message) -> str:
        """Word an error or a warning, naming controls where the command would name a study file's keys."""
        known = self._fields(fault.at)
        return fault.worded(lambda key: _key(key, known), lambda place: self._place(place, known))

    def cause(self, fault: InputError) -> str:
        """Return an error's message without its leading option name, to show under that option's control."""
        text = self.message(fault).removeprefix(f"{self._place(fault.at, self._fields(fault.at))}: ")
        return text if fault.file and text.startswith(fault.file) else text[:1].upper() + text[1:]

    @contextmanager
    def naming(self) -> Iterator[None]:
        """Catch an InputError in the block, and raise it again with the controls' labels in its message."""
        try:
            yield
        except InputError as error:
            raise InputError(self.message(error), code=error.code) from None

    def _fields(self, place: Place) -> dict[str, FieldInfo]:
        """Return by name the fields of all options that a message may mention.

        If two tables of the study have an option of the same name, `place` says which one is meant.
        """
        known: dict[str, FieldInfo] = {}
        for table in (Study, LoggedTrial, History, Data, Split, self.template):
            known |= table.model_fields
        match place:
            case ("split", *_):
                return known | Split.model_fields
            case ("methods", int(number), *_) if number < len(self.methods):
                method = METHODS[self.methods[number]["name"]]
                for predictor in PREDICTORS.values():
                    known |= predictor.model_fields
                return known | method.model_fields
        return known

    def _place(self, place: Place, known: Mapping[str, FieldInfo]) -> str:
        match place:
            case ("methods", int(number), *keys) if number < len(self.methods):
                table = METHODS[self.methods[number]["name"]].title
                return ", ".join([table, *_labels(keys, known)])
            case (str(table), *keys) if table in _TABLES:
                return ", ".join(_labels([key for key in keys if key != "history"], known)) or _TABLES[table]
        return ", ".join(_labels(place, known))


def _labels(keys: Sequence[str | int], known: Mapping[str, FieldInfo]) -> list[str]:
    """Return the form's label for each name in a path of options, skipping list positions.

    A name that is no option, such as a group's, stays as it is.
    """
    return [label_of(key, known[key]) if key in known else key for key in keys if isinstance(key, str)]


def _key(key: Key, known: Mapping[str, FieldInfo]) -> str:
    label = label_of(key.name, known.get(key.name))
    if key.value is None:
        return f"“{label}”" + (f" under “{FOLD}”" if key.table in ("data", "split") else "")
    value = choice_of(key.name, key.value)
    return f"“{value}”" if key.name in (*QUESTIONS, "horizon", "randomised") else f"“{label}: {value}”"
