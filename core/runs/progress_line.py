"""The progress of runs in the calling process, on standard error."""

import sys
from time import monotonic
from typing import Self

from core.evaluation.table import spell_setting
from core.predictors.progress import Progress, Step
from core.study.schema import RunKey

WIDTH = 79  # a line that wraps could not be written over
LIVE_SECONDS, LOG_SECONDS = 0.1, 10.0  # between updates


class ProgressLine:
    """Shows progress: as one line that is written over in a terminal or notebook, and now and then in a log."""

    def __init__(self, runs: int, shown: bool) -> None:
        self._runs, self._shown = runs, shown
        self._live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._due = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._live:
            self._write("")

    def of_run(self, run: int, key: RunKey) -> Progress:
        name = ", ".join(filter(None, [key.label, spell_setting(key.setting), f"seed {key.seed}"]))

        def report(step: Step) -> None:
            if monotonic() >= self._due:
                self._due = monotonic() + (LIVE_SECONDS if self._live else LOG_SECONDS)
                self._write(f"Run {run} of {self._runs} ({name}): {step.stage} {step.done:.0%}")

        return report

    def _write(self, text: str) -> None:
        if self._shown:
            text = "".join(filter(str.isprintable, text))
            sys.stderr.write(f"\r{text:{WIDTH}.{WIDTH}}\r" if self._live else f"{text}\n")
            sys.stderr.flush()
