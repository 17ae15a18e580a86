"""Checking that no package of the user's hides one of ours, whose names (`app`, `core`) are common."""

from importlib.util import find_spec
from pathlib import Path


def require_own(*packages: str) -> None:
    """Raise an `ImportError` that names the culprit, if importing one of these packages would load another's."""
    for name in packages:
        ours, found = Path(__file__).parents[1] / name / "__init__.py", find_spec(name)
        if found and found.origin and not ours.samefile(found.origin):
            raise ImportError(
                f"{found.origin} hides dflboard's own '{name}' package. Rename it, or start Python in another "
                "folder, and take its folder off PYTHONPATH if it is there."
            )
