"""Looking up templates, methods and other classes by the name that a study gives them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import TypeVar

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Maps names to classes, each imported on first use. With a `group`, plug-ins' entry points are included."""

    def __init__(self, built_in: Mapping[str, str], group: str | None = None) -> None:
        self._built_in, self._group = built_in, group

    @cached_property
    def places(self) -> dict[str, str]:
        """Where each entry is defined, as `module:attribute`."""
        places = dict(self._built_in)
        for entry in entry_points(group=self._group) if self._group else ():
            places.setdefault(entry.name, f"{entry.module}:{entry.attr}")
        return places

    def __getitem__(self, name: str) -> T:
        return resolve_name(self._built_in.get(name) or self.places[name])

    def __contains__(self, name: object) -> bool:
        return name in self._built_in or name in self.places  # searching for plug-ins takes a while

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)
