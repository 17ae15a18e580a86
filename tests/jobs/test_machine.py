import os

import psutil
import pytest

from jobs.environment import choose_kernel_cache
from jobs.machine import Machine

V1 = "4:memory:/box\n1:cpu,cpuacct:/box\n0::/"


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("", {}, (16, 64_000, 16)),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, (16, 64_000, 16)),
        ("0::/", {"cpu.max": "400000 100000", "memory.max": "32000000000"}, (4, 32_000, 4)),
        ("0::/", {"cpu.max": "800000 100000", "memory.max": "4000000000"}, (8, 4_000, 2)),
        ("0::/", {"cpu.max": "20000 100000", "memory.max": "900000000"}, (1, 900, 1)),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "300000 100000"}, (3, 64_000, 3)),
        (V1, {"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, (2, 64_000, 2)),
        (V1, {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, (16, 64_000, 16)),
        (V1, {"memory/box/memory.limit_in_bytes": "6000000000"}, (16, 6_000, 4)),
    ],
)
def test_a_container_gets_its_own_share_of_a_large_host(tmp_path, monkeypatch, membership, files, expected):
    memory = psutil.virtual_memory()._replace(total=64 * 10**9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": membership}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    machine = Machine(tmp_path)
    assert (machine.cores(), machine.megabytes(), machine.workers()) == expected


@pytest.mark.parametrize("writable", [True, False])
def test_kernels_are_cached_in_the_home_folder_only_for_a_read_only_install(tmp_path, monkeypatch, writable):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "access", lambda *_: writable)
    choose_kernel_cache(tmp_path)
    assert os.environ.get("NUMBA_CACHE_DIR") == (None if writable else str(tmp_path / "cache"))
