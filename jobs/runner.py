"""Runs a job inside a worker. The engine is imported late, so that a broken install gives a failed run."""

import json
import math
import os
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.activity import Count, Watch
from core.errors import InputError
from jobs.messages import Failed, Finished, Job, ProgressUpdate

if TYPE_CHECKING:
    from core.predictors.progress import Step
    from core.runs.prepare import PreparedStudy

OUT_OF_MEMORY = (
    "The run ran out of memory. Use fewer rows, inputs, samples or scenarios, or run fewer workers at once."
)
CACHED_STUDIES = 2  # studies take turns, so keeping one would mean reading the files again for every run
LIVE_POINTS = 200
COMPILING = "compiling for first use"


class Reporter:
    """A progress callback for one run. Its `watch` sends the run's line and validation curve to the supervisor."""

    def __init__(self, send: Callable[[ProgressUpdate], None]) -> None:
        self.watch = Watch(self._show)
        self._send, self._has_begun = send, False
        self._curve: list[dict[str, Any]] = []
        self._compiling = ExitStack()

    def __call__(self, step: "Step") -> None:
        if step.epoch is not None and step.validation is not None:
            if self._curve and step.epoch <= self._curve[-1]["epoch"]:
                self._curve = []  # another fold, stage or tuning trial has begun
            point = {"fold": 1, "epoch": step.epoch, "validation": step.validation, "measure": step.measure}
            self._curve.append(point)
        step.tell(self.watch)

    def begin(self) -> None:
        """Say that the data is prepared. The run's time limit counts from here."""
        self._has_begun = True
        self.watch.at("starting")

    def note_compiling(self, compiling: bool) -> None:
        if compiling:
            self._compiling.enter_context(Count(COMPILING))
        else:
            self._compiling.close()

    def _show(self, line: str) -> None:
        stride = math.ceil(len(self._curve) / LIVE_POINTS) or 1
        self._send(ProgressUpdate(line, self.watch.done, self._has_begun, self._curve[::stride]))


class Runner:
    def __init__(self, send: Callable[[ProgressUpdate], None]) -> None:
        self._send = send
        self.cores = 1
        self._prepared_studies: dict[str, PreparedStudy] = {}

    def run(self, job: Job) -> Finished | Failed:
        report = Reporter(self._send)
        try:
            from core.jit import watching_compiler

            with report.watch.watching("preparing the data"), watching_compiler(report.note_compiling):
                return self._train(job, report)
        except Exception as error:
            return Failed(failure_reason(error))

    def _train(self, job: Job, report: Reporter) -> Finished | Failed:
        from core.data.task import DivergenceError
        from core.problems.cores import CORES
        from core.runs.train import execute, refit
        from core.study.schema import RunKey

        os.environ.update(job.limits)
        CORES.available = lambda: self.cores
        prepared = self._prepared(job)
        prepared.study.method(job.label).warm_up()
        report.begin()
        try:
            if job.refit is None:
                output = execute(prepared, RunKey(job.label, job.seed, job.setting), report)
            else:
                output = refit(prepared, job.refit, report)
        except DivergenceError as error:
            return Failed(str(error))
        results = [vars(result) | {"outcomes": result.outcomes.to_bytes()} for result in output.results]
        return Finished(results, output.policy, output.diagnostics)

    def _prepared(self, job: Job) -> "PreparedStudy":
        from core.runs.prepare import prepare
        from core.study.file import parse_study
        from db.uploads import Uploads
        from jobs.handover import take_over

        key = json.dumps(job.definition)  # which names each file by its content
        prepared = self._prepared_studies.pop(key, None)
        if prepared is None:
            while len(self._prepared_studies) >= CACHED_STUDIES:
                del self._prepared_studies[next(iter(self._prepared_studies))]
            if job.handover and job.handover.definition == job.definition:
                prepared = take_over(job.handover)
            else:
                prepared = prepare(
                    parse_study(job.definition), Uploads(job.folder, job.contents), check=False
                )
        self._prepared_studies[key] = prepared
        return prepared


def failure_reason(error: Exception) -> str:
    """Word an exception as the reason stored with a failed run. It may quote users' data, so never log it."""
    if isinstance(error, MemoryError) or "DefaultCPUAllocator" in str(error):  # torch raises a RuntimeError
        return OUT_OF_MEMORY
    if isinstance(error, InputError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{'/'.join(Path(frame.filename).parts[-2:])}, line {frame.lineno}"
    return f"The run met an unexpected {type(error).__name__} in {place}: {error}"
