"""Runs a job inside a worker. The engine is imported late, so that a broken install gives a failed run."""

import json
import math
import os
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import InputError
from jobs.messages import TICK, Failed, Finished, Job, ProgressUpdate

if TYPE_CHECKING:
    from core.predictors.progress import Step
    from core.runs.prepare import PreparedStudy

OUT_OF_MEMORY = (
    "The run ran out of memory. Use fewer rows, inputs, samples or scenarios, or run fewer workers at once."
)
CACHED_STUDIES = 2  # studies take turns, so keeping one would mean reading the files again for every run
LIVE_POINTS = 200
COMPILING = "compiling for first use"
PREPARING = ProgressUpdate("preparing the data", 0.0, [])


class Reporter:
    """A progress callback for training, which sends the stage and the validation curve so far to the supervisor.

    It sends at each new stage, and otherwise at most every `TICK` seconds.
    """

    def __init__(self, send: Callable[[ProgressUpdate], None]) -> None:
        self._send = send
        self._curve: list[dict[str, Any]] = []
        self._stage, self._sent = "", 0.0

    def __call__(self, step: "Step") -> None:
        if step.epoch is not None and step.validation is not None:
            if self._curve and step.epoch <= self._curve[-1]["epoch"]:
                self._curve = []  # another fold, stage or tuning trial has begun
            point = {"fold": 1, "epoch": step.epoch, "validation": step.validation, "measure": step.measure}
            self._curve.append(point)
        if step.stage != self._stage or time.monotonic() - self._sent >= TICK:
            self._stage, self._sent = step.stage, time.monotonic()
            stride = math.ceil(len(self._curve) / LIVE_POINTS) or 1
            self._send(ProgressUpdate(step.stage, float(step.done), self._curve[::stride]))


class Runner:
    def __init__(self, send: Callable[[ProgressUpdate], None]) -> None:
        self._send = send
        self._latest = PREPARING
        self.cores = 1
        self._prepared_studies: dict[str, PreparedStudy] = {}

    def run(self, job: Job) -> Finished | Failed:
        self._latest = PREPARING
        try:
            from core.jit import watching_compiler

            with watching_compiler(self._note_compiling):
                return self._train(job)
        except Exception as error:
            return Failed(failure_reason(error))

    def _report(self, update: ProgressUpdate) -> None:
        self._latest = update
        self._send(update)

    def _note_compiling(self, compiling: bool) -> None:
        self._send(replace(self._latest, stage=COMPILING) if compiling else self._latest)

    def _train(self, job: Job) -> Finished | Failed:
        from core.data.task import DivergenceError
        from core.problems.cores import CORES
        from core.runs.train import execute, refit
        from core.study.schema import RunKey

        os.environ.update(job.limits)
        CORES.available = lambda: self.cores
        prepared = self._prepared(job)
        prepared.study.method(job.label).warm_up()
        self._report(ProgressUpdate("starting", 0.0, []))  # the run's time limit counts from here
        try:
            if job.refit is None:
                output = execute(prepared, RunKey(job.label, job.seed, job.setting), Reporter(self._report))
            else:
                output = refit(prepared, job.refit, Reporter(self._report))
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
