"""Inputs that would mislead a method, and what the user is told about them."""

from dataclasses import dataclass

from core.errors import Notice


@dataclass(frozen=True)
class Suspect:
    columns: tuple[str, ...]
    finding: str  # a sentence
    is_clear: bool  # whether the data shows enough to leave them out by default

    def warning(self) -> Notice:
        advice = "Leave out whatever was worked out from the targets, or the results will mislead."
        return Notice("leak", f"{self.finding} {advice}")

    def left_out(self) -> Notice:
        subject = "It is" if len(self.columns) == 1 else "They are"
        return Notice(
            "leak", f"{self.finding} {subject} therefore not learned from. To overrule that, set 'inputs'."
        )
