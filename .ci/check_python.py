"""Refuse a Python on which the pinned packages cannot be installed. Any Python 3 can run this."""

import platform
import sys

OLDEST, NEWEST = (3, 11), (3, 14)


def objection(version, system, machine):
    """Return why this Python will not do, or None if it will."""
    if not OLDEST <= version <= NEWEST:
        return (
            "dflboard needs Python {}.{} to {}.{}, and this is {}.{}. ".format(*OLDEST, *NEWEST, *version)
            + "Name another, as in `make run PYTHON=python3.12`."
        )
    if (system, machine) == ("Darwin", "x86_64"):
        return "torch has no build for an Intel Mac's Python. Use Docker, or on Apple silicon a Python for arm64."
    return None


if __name__ == "__main__":
    sys.exit(objection(sys.version_info[:2], platform.system(), platform.machine()))
