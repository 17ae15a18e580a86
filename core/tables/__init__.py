"""The one place where tables are read."""

from core.tables.dialect import Dialect
from core.tables.files import ENDINGS, Files
from core.tables.table import Table

__all__ = ["ENDINGS", "Dialect", "Files", "Table"]
