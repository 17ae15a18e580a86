"""The rows to turn into instances, together with all that says how to read them."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.problems.template import Template
from core.rows.items_file import ItemsFile
from core.rows.options import Data
from core.rows.rows import Rows
from core.tables import Files


@dataclass(frozen=True)
class ReadRequest:
    """Rows to turn into instances, with the study's `[data]` options and template, which say how.

    They are the study's own rows, or new ones for one of its runs to decide on.
    """

    rows: Rows
    data: Data
    template: Template
    files: Files  # the study's own
    items_file: ItemsFile | None = None
    trained_items: Sequence[str] = ()  # for new rows: the items in the order that the run knows them in
    seen_items: Sequence[str] = ()  # for new rows of a history: the items that the run learned from, folded
    strict: bool = True  # off for a stored study, which must open even if newer checks refuse its files
