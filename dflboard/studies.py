"""Running a whole study from Python, and reading what it found."""

from core.notebook import Findings, run_study

__all__ = ["Findings", "run_study"]
