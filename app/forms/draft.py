"""What a person has entered so far, as data that widgets only show and edit.

It outlives a refusal, a corrected file and a visit to another page.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PureWindowsPath
from typing import Any, Self, TypeVar
from uuid import uuid4

import streamlit as st

from app.forms.guessing.memory import Guesses
from app.forms.screen import screen
from core.errors import InputError
from core.study.file import read_study
from core.tables import Files
from db.studies import StoredStudy, export_study

T = TypeVar("T")


@dataclass
class Entry:
    """The state of one control in a form: what the person has entered, and the widget that last showed it."""

    entered: Any = None
    is_entered: bool = False  # a blank can be an entry too
    key: str | None = None  # of the widget
    shown: Any = None  # the widget's value, as last seen


@dataclass
class Draft:
    start: dict[str, Any] = field(default_factory=dict)  # the study that this one copies
    copied: int | None = None
    files: Files = field(default_factory=Files)
    names: dict[str, str | None] = field(default_factory=dict)  # the file in each upload slot
    file_ids: dict[str, str] = field(default_factory=dict)  # by slot: Streamlit's id of that upload
    uploaders: dict[str, str] = field(default_factory=dict)  # by slot: the key of its widget
    entries: dict[str, Entry] = field(default_factory=dict)  # by slot
    launched: int | None = None  # the study that this draft became
    asked: set[str] = field(default_factory=set)  # options that a refusal has brought to the front
    prompts: dict[str, InputError] = field(default_factory=dict)  # by option: that refusal
    columns: tuple[str, ...] = ()  # of the files, as last read
    guesses: Guesses = field(default_factory=Guesses)
    id: str = field(default_factory=lambda: uuid4().hex[:8])
    cache: dict[Hashable, Any] = field(default_factory=dict)  # what was worked out from the files

    @classmethod
    def copy_of(cls, stored: StoredStudy) -> Self:
        contents = export_study(stored.unpinned())
        start = read_study(contents.pop("study.toml")).to_dict()
        return cls(start | {"name": f"{start['name'][:190]} (copy)"}, stored.id, Files(contents=contents))

    def put(self, slot: str, name: str | None, content: bytes = b"") -> None:
        """Store a file as the content of the upload control `slot`, or empty that slot if `name` is None.

        A name that another slot has gets a number, as in "sales (2).csv". The cache is cleared.
        """
        old = self.names.pop(slot, None)
        others = set(self.names.values())
        contents = {key: held for key, held in self.files.contents.items() if key != old or key in others}
        if name is not None:
            # Options such as the sheet go by a file's name, and one workbook may be uploaded in two slots.
            path = PureWindowsPath(name)
            name = next(free for free in _variants(path) if free not in others)
            contents[name] = content
        self.names[slot], self.files = name, Files(contents=contents)
        self.cache, self.prompts = {}, {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return `make()`, cached under `key` until one of the draft's files changes."""
        cache = self.cache  # a file may be replaced while `make` works on the old one
        if key not in cache:
            cache[key] = make()
        return cache[key]

    def ask(self, refusals: Iterable[InputError], keys: Collection[str]) -> None:
        """Move the options that these errors tell the user to set into the form's visible part, if `keys` names them.

        If any was not there yet, the page is rerun at once.
        """
        named = {key.name: refusal for refusal in refusals for key in refusal.keys if key.name in keys}
        self.prompts |= named
        if named.keys() - self.asked:
            self.asked.update(named)
            st.rerun()


@dataclass(frozen=True)
class Form:
    """A section of a draft, through which widgets read and write their values.

    Each `scope`, such as a template, has its own entries.
    """

    draft: Draft
    scope: str = ""
    columns: tuple[str, ...] = ()
    guessed: bool = False  # whether its widgets start from guesses
    is_history: bool = False  # whether the rows were said to be one, which adds questions about a trial
    unanswered: list[str] = field(default_factory=list)  # in this run: the questions that have no default

    def within(self, *parts: object) -> Self:
        return replace(self, scope=".".join([self.scope, *map(str, parts)]))

    def key(self, name: str) -> str:
        """Return a Streamlit key for a widget whose value the draft does not hold, such as a button."""
        return f"{self.draft.id}{self.scope}.{name}"

    def slot(self, name: str) -> str:
        """Return the key under which the draft holds the entry or the file of the control `name`."""
        return f"{self.scope}.{name}".strip(".")

    def value(self, name: str, start: Any) -> Any:
        """Return what the person has entered for the control `name`, or `start` if they have not changed it yet."""
        entry = self.draft.entries.setdefault(self.slot(name), Entry())
        if entry.key and (reported := st.session_state.get(entry.key, entry.shown)) != entry.shown:
            entry.shown, entry.entered, entry.is_entered = reported, reported, True
        return entry.entered if entry.is_entered else start

    def enter(self, name: str, value: Any) -> None:
        """Set a control as if the person had, before it is drawn."""
        entry = self.draft.entries.setdefault(self.slot(name), Entry())
        entry.entered, entry.is_entered = value, True

    def mirrored(self, name: str, other: str, start: Any) -> Any:
        """Keep the control `name` and the control `other`, which starts at `start`, the same. Return their value."""
        if (answer := self.value(name, value := self.value(other, start))) != value:
            self.enter(other, answer)
            del self.draft.entries[self.slot(name)]  # so that it goes on following the other
        return answer

    def is_guess(self, name: str, start: Any) -> bool:
        """Whether a control still shows what the form guessed for it."""
        return self.guessed and start not in (None, []) and self.value(name, start) == start

    def kept(self, name: str, start: Any, among: Collection[Any] | None = None) -> dict[str, Any]:
        """Return the keyword arguments that make a widget show and edit the draft's value for the control `name`.

        The value is `start` until the person changes it. A choice that is not `among` the widget's options is hidden,
        but stays in the draft in case it is offered again.
        """
        value, entry = self.value(name, start), self.draft.entries[self.slot(name)]
        if among is not None and isinstance(value, list):
            value = [one for one in value if one in among]
        elif among is not None and value is not None and value not in among:
            value = start
        # Another value gets another widget, so that a late report of the old value is not taken for an edit.
        key = screen().draw(entry.key if value == entry.shown else None)
        if key != entry.key:
            st.session_state.pop(entry.key or key, None)
            st.session_state[key] = value
            entry.key, entry.shown = key, value
        return {"key": key, "persist_state": "session"}


def _variants(path: PureWindowsPath) -> Iterator[str]:
    yield path.name
    yield from (f"{path.stem} ({number}){path.suffix}" for number in count(2))
