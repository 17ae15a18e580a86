"""Inputs that would mislead a method, and what the user is told about them."""

from dataclasses import dataclass
from enum import Enum, auto

from core.errors import InputError, Key, Notice, listing


class Handling(Enum):
    """What becomes of a suspect in a study that does not name its inputs."""

    LEAVE_OUT = auto()  # the data shows that it misleads
    ASK = auto()  # only the user knows when it was recorded
    WARN = auto()  # nothing else predicts the target, so it may well be the cause


@dataclass(frozen=True)
class Suspect:
    """Some inputs that seem to give the targets away, what shows it, and what to do about it."""

    columns: tuple[str, ...]
    finding: str  # a sentence
    handling: Handling

    def warning(self) -> Notice:
        """The warning for a suspect that stays among the inputs."""
        advice = "Leave out whatever was worked out from the targets, or the results will mislead."
        return Notice("leak", f"{self.finding} {advice}")

    def left_out(self) -> Notice:
        """The warning for a suspect that has been left out."""
        subject = "It is" if len(self.columns) == 1 else "They are"
        return Notice(
            "leak",
            f"{self.finding} {subject} therefore not learned from. To overrule that, set ",
            Key("inputs"),
            ".",
        )

    def question(self) -> InputError:
        """The refusal that asks the user when the suspect is known."""
        return InputError(
            f"{self.finding} If that is known only after the decision, name {listing(self.columns)} in ",
            Key("exclude"),
            ". If it is known before, list all the columns to predict from in ",
            Key("inputs"),
            ".",
            code="leak",
        )
