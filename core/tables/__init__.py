"""Reading users' files into tables of typed columns, and writing tables for download.

`Files` picks a reader by a file's content. Text files and workbooks become a `Grid` of cells, from which titles and
totals are cut away. The result is a `Table`, which parses a column as numbers or dates when it is first asked to.
"""

from core.options import ENDINGS
from core.tables.dialect import Dialect
from core.tables.files import Files
from core.tables.table import Table

__all__ = ["ENDINGS", "Dialect", "Files", "Table"]
