"""Reading a file of new rows with what the study says about its own files."""

from contextlib import suppress

from core.errors import InputError
from core.rows.options import Data
from core.tables import Dialect, Files, Table
from core.tables.dialect import base_name

CARRIED = ("decimal", "date_order", "encoding", "categories")  # a sheet's name may be last year's


def new_table(files: Files, name: str, study: Data, given: Dialect | None) -> Table:
    """Read a new file as the study's own was read. The options that are `given` for it override the study's."""
    own = {key: getattr(given, key) for key in Dialect.model_fields} if given else {}
    keys = {key: getattr(study, key) for key in CARRIED}
    keys |= {key: value for key, value in own.items() if value not in (None, ())}
    layout = {"separator": study.separator, "header_row": study.header_row_of(base_name(study.features))}
    # The file may be another export like the study's, or a plain table. Its columns show which.
    if any(value is not None for value in layout.values()):
        with suppress(InputError):
            table = files.table(name, Dialect.model_validate(layout | keys))
            if any(map(table.find, (*study.instance, *study.item, *(study.inputs or ())))):
                return table
    return files.table(name, Dialect.model_validate(keys))
