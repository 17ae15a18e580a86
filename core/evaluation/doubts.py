"""Reasons why a method's lead in the test may be no real gain."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.evaluation.contenders import Contender


@dataclass(frozen=True)
class Doubts:
    """What speaks against reading a study's leads as gains. `Doubts()` means that nothing does."""

    findings: list[str] = field(default_factory=list)  # sentences for the verdict
    reasons: Mapping[Contender, str] = field(default_factory=dict)  # why a rival's lead does not count
    next_step: str = ""  # what the user can do about it
