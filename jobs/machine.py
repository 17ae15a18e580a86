"""What this machine offers. Inside a container, that is its control group's share and not the host's."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import psutil

from core.options.limits import Limit

MB = 10**6
WORKER_MB = 1_500  # torch and the solvers take about 500 before there is any data


@dataclass(frozen=True)
class Machine:
    root: Path = Path("/")

    def cores(self) -> int:
        counts = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
        for group in self._groups("cpu"):
            quota = _numbers(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")
            if len(quota) == 2:  # no limit is written as "max" or -1, which leaves only the period
                counts.append(round(quota[0] / quota[1]))
        return max(1, min(counts))

    def megabytes(self) -> int:
        sizes = [psutil.virtual_memory().total]
        for group in self._groups("memory"):
            sizes += _numbers(group / "memory.max", group / "memory.limit_in_bytes")
        return min(sizes) // MB

    def workers(self) -> int:
        return max(1, min(self.cores(), self.megabytes() // WORKER_MB))

    def run_memory(self) -> Limit:
        return Limit("RUN_MB", self.megabytes() * 8 // 10, "MB of memory per run")

    def memory_kills(self) -> int:
        """How many processes Linux has killed so far for lack of memory."""
        counters = dict(line.split() for line in _text(self.root / "proc/vmstat").splitlines())
        return int(counters.get("oom_kill", 0))

    def _groups(self, controller: str) -> Iterator[Path]:
        """Yield the folders of this process's cgroup and its parents, whose limits apply too.

        `controller` is "cpu" or "memory". It matters only in cgroup v1.
        """
        for line in _text(self.root / "proc/self/cgroup").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                mount = self.root / "sys/fs/cgroup" / (controller if controllers else "")
                group = PurePosixPath(path.lstrip("/"))
                yield from (mount / level for level in (group, *group.parents))


def _numbers(*paths: Path) -> list[int]:
    return [int(word) for path in paths for word in _text(path).split() if word.isdecimal()]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text()
    return ""
