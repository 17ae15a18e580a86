"""The progress of work in the calling process, on standard error."""

import shutil
import sys
from contextlib import ExitStack
from time import monotonic
from typing import Self

from core.activity import Watch
from core.evaluation.table import spell_setting
from core.predictors.progress import Progress
from core.study.schema import RunKey

LIVE_SECONDS, LOG_SECONDS = 0.1, 4.0  # between updates


class ProgressLine:
    """Shows progress: as one line that is written over in a terminal or notebook, and now and then in a log."""

    def __init__(self, runs: int = 0, shown: bool = True) -> None:
        self.watch = Watch(self._show)
        self._runs, self._shown, self._run = runs, shown, ""
        self._live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._due = 0.0 if self._live else monotonic() + LOG_SECONDS
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        if self._shown:
            if self._live:
                self._exits.callback(self._write, "")
            self._exits.enter_context(self.watch.watching("preparing the data"))
        return self

    def __exit__(self, *error: object) -> None:
        self._exits.close()

    def of_run(self, run: int, key: RunKey) -> Progress:
        name = ", ".join(filter(None, [key.label, spell_setting(key.setting), f"seed {key.seed}"]))
        self._run = f"Run {run} of {self._runs} ({name}): "
        return lambda step: step.tell(self.watch)

    def _show(self, line: str) -> None:
        if self._shown and monotonic() >= self._due:
            self._due = monotonic() + (LIVE_SECONDS if self._live else LOG_SECONDS)
            self._write(self._run + line if self._run else line[:1].upper() + line[1:])

    def _write(self, text: str) -> None:
        text = "".join(filter(str.isprintable, text))
        width = shutil.get_terminal_size((120, 0)).columns - 1  # a line that wraps could not be written over
        sys.stderr.write(f"\r{text:{width}.{width}}\r" if self._live else f"{text}\n")
        sys.stderr.flush()
