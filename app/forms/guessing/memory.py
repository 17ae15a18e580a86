"""Remembers the guesses about earlier uploads, so that a file which has lost its outcome is not given another one."""

from dataclasses import dataclass, field
from typing import Any

from app.forms.guessing.bindings import columns_in
from app.forms.guessing.upload import Upload


@dataclass
class Guesses:
    # By whether there was a file of outcomes, and by the files' columns.
    made: dict[tuple[bool, tuple[str, ...]], dict[str, Any]] = field(default_factory=dict)

    def remember(self, upload: Upload, guessed: dict[str, Any]) -> None:
        self.made[upload.targets is not None, upload.columns] = guessed

    def standing(self, upload: Upload) -> dict[str, Any] | None:
        """Return the guess for an earlier upload of these files, if they have since lost a column that it predicts.

        Files count as the same if they have at least half of the earlier columns. Anything else is other data, to
        be guessed anew.
        """
        for (had_targets, columns), guessed in reversed(self.made.items()):
            lost = {column for column in columns if not upload.table_with(column)}
            problem = guessed["problem"]
            outcomes = columns_in([problem.get(name) for name in problem["predict"]])
            is_version = had_targets == (upload.targets is not None) and len(lost) <= len(columns) / 2
            if is_version and not lost.isdisjoint(outcomes):
                return guessed
        return None
