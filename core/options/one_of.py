"""A table of a study that is one of several kinds, such as a template, a method or a predictor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from core.errors import OptionError, listing, suggestion
from core.options import Options


@dataclass(frozen=True, eq=False)
class OneOf:
    """Marks a field that holds one of the classes in `registry`, such as a method or a template.

    A study gives a dict with the class's name under `key`, and its options beside that, or just the name for
    the defaults. Only subclasses of the field's type are accepted, and `unfit` is the message for the others.
    """

    noun: str
    registry: Mapping[str, type[Options]]
    key: str = "name"
    unfit: str = ""

    def choices(self, base: type[Options]) -> dict[str, type[Options]]:
        """Return the registry's entries that are subclasses of `base`, by name."""
        return {name: kind for name, kind in self.registry.items() if issubclass(kind, base)}

    def __get_pydantic_core_schema__(self, base: type[Options], handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            lambda given: self._read(given, base),
            serialization=core_schema.plain_serializer_function_ser_schema(self._write),
        )

    def _read(self, given: Any, base: type[Options]) -> Options:
        if isinstance(given, base):
            return given
        options = {self.key: given} if isinstance(given, str) else given
        if not isinstance(options, dict) or not isinstance(name := options.get(self.key), str):
            raise OptionError(
                f"'{self.key}' is missing. Choose from {listing(self.choices(base), most=24)}",
                code="missing_option",
            )
        if name not in self.registry:
            raise OptionError(
                f"unknown {self.noun} '{name}'. {suggestion(name, self.choices(base))}", code="unknown_name"
            )
        if not issubclass(self.registry[name], base):
            raise OptionError(
                f"{self.unfit}. Choose from {listing(self.choices(base))}", code="not_applicable"
            )
        return self.registry[name].model_validate({key: options[key] for key in options if key != self.key})

    def _write(self, table: Any) -> dict[str, Any]:
        return {self.key: table.name} | table.model_dump(mode="json", exclude_none=True)
