"""Running a whole study or suite from Python, and reading what it found."""

from core.notebook import Findings, run_study
from core.suites.in_process import SuiteFindings, run_suite

__all__ = ["Findings", "SuiteFindings", "run_study", "run_suite"]
