"""What passes between the supervisor and a worker."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

TICK = 0.25  # seconds between checks of a run's progress, of its limits, and of whether it was cancelled


@dataclass(frozen=True)
class Handover:
    """Where a worker finds a study that is already prepared. See `jobs/handover.py`."""

    definition: dict[str, Any]
    descriptor: int  # of an open file, which the worker inherits
    spans: list[slice]  # of that file: the pickle, and then each of its arrays


@dataclass(frozen=True)
class Job:
    definition: dict[str, Any]
    label: str
    seed: int
    setting: dict[str, Any]
    refit: bytes | None  # the policy whose method is to be trained on all the rows
    uploads: tuple[str, ...]
    folder: Path | None  # where the uploads are, for a worker that shares the disk
    limits: dict[str, str]  # the host's DFLBOARD_MAX_ variables, which another machine would not have
    contents: dict[str, bytes] | None = None  # the uploads, for a worker that does not share the disk
    handover: Handover | None = None  # the same for all the jobs of a worker, so it may be of another study


@dataclass(frozen=True)
class CoreShare:
    """How many cores a worker may use from now on."""

    count: int


@dataclass(frozen=True)
class ProgressUpdate:
    line: str  # what the run is doing, as `Watch` words it
    done: float  # the share of its stage
    has_begun: bool  # whether its data is prepared, so that its time limit counts
    curve: list[dict[str, Any]]


@dataclass(frozen=True)
class Finished:
    results: list[dict[str, Any]]
    policy: bytes
    diagnostics: dict[str, Any]


@dataclass(frozen=True)
class Failed:
    """A run ended in an error of its own, so it is not tried again."""

    reason: str


@dataclass(frozen=True)
class Lost:
    """The worker died or disconnected, so the run is tried again."""

    cause: str  # a clause, such as "its worker was killed"


@dataclass(frozen=True)
class Abandoned:
    """The run was stopped because it was cancelled or the supervisor is shutting down."""


Ending: TypeAlias = Finished | Failed | Lost | Abandoned
# Called every tick with the latest progress, if there is any. It returns False to stop the run.
OnProgress: TypeAlias = Callable[[ProgressUpdate | None], bool]


class Worker(Protocol):
    def run(self, job: Job, on_progress: OnProgress) -> Ending:
        """Carry out one job, and wait for its end."""

    def close(self) -> None: ...


class Pool(Protocol):
    def places(self) -> Sequence[Hashable]:
        """Return a key for each worker that is available now, busy or not, to pass to `worker`."""

    def worker(self, place: Any) -> Worker: ...

    def close(self) -> None: ...
