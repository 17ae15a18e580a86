"""What dflboard raises at bad input, and what it warns of."""

from core.errors import InputError, Notice

__all__ = ["InputError", "Notice"]
