"""Reasons why a method's lead in the test may be no real gain."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.evaluation.contenders import Contender


@dataclass(frozen=True)
class Doubts:
    """Reasons why a method's lead over the baseline may be no real gain. `Doubts()` means that there are none."""

    findings: list[str] = field(default_factory=list)  # sentences for the verdict
    reasons: Mapping[Contender, str] = field(default_factory=dict)  # why a rival's lead does not count
    next_step: str = ""  # what the user can do about it
    caveat: str = ""  # the one of the `findings` that must follow any claim of a gain
