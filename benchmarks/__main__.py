"""Run every benchmark, or those that are named. Each gets a process of its own."""

import argparse
import subprocess
import sys
import time

PARTS = (
    "gradients",
    "methods",
    "claims",
    "solves",
    "tours",
    "training",
    "torch_loss",
    "kernels",
    "schedules",
    "whole_study",
    "idle_cores",
    "wide",
    "retail",
    "orders",
    "stock",
    "hardness",
    "pages",
    "lodl_cost",
    "long_lists",
    "offers",
    "verdict",
    "trials",
    "programmes",
    "logs",
    "ranges",
    "decisions",
    "decisions.large",
    "decisions.suites",
    "load",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or PARTS
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no part '{unknown[0]}'. Choose from {', '.join(PARTS)}")
    failed = []
    for part in parts:
        print(f"\n## {part}", flush=True)
        start = time.perf_counter()
        if subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=False).returncode:
            failed.append(part)
        print(f"\n{part} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    if failed:
        raise SystemExit(f"Not measured to the end: {', '.join(failed)}. The causes are above.")


if __name__ == "__main__":
    main()
