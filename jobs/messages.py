"""What passes between the supervisor and a worker."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

TICK = 0.25  # seconds between looks at a run, for its progress, its limits and whether it is still wanted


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


@dataclass(frozen=True)
class Progressed:
    stage: str
    done: float
    curve: list[dict[str, Any]]


@dataclass(frozen=True)
class Finished:
    results: list[dict[str, Any]]
    policy: bytes
    diagnostics: dict[str, Any]


@dataclass(frozen=True)
class Failed:
    """The run would fail again."""

    reason: str


@dataclass(frozen=True)
class Lost:
    """The worker went away, and another may do better."""

    cause: str  # a clause, such as "its worker was killed"


@dataclass(frozen=True)
class Abandoned:
    """The run was stopped because it was no longer wanted."""


Ending: TypeAlias = Finished | Failed | Lost | Abandoned
Watch: TypeAlias = Callable[[Progressed | None], bool]  # is told any news each tick. False abandons the run


class Worker(Protocol):
    def run(self, job: Job, watch: Watch) -> Ending:
        """Carry out one job, and wait for its end."""

    def close(self) -> None: ...


class Pool(Protocol):
    def places(self) -> Sequence[Hashable]:
        """A name for each place where one run at a time can go now."""

    def worker(self, place: Any) -> Worker: ...

    def close(self) -> None: ...
