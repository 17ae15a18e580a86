"""Sources whose columns already have names and types: data frames, Parquet and NumPy archives."""

import io
import math
import zipfile
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import InputError, Location, listing
from core.tables.cells import TEXT, Cells
from core.tables.grid import name_columns
from core.tables.provenance import as_in_source
from core.tables.sizes import CELL_BYTES, check_shape, check_unpacked
from core.tables.table import Content


def read_frame(name: str, frame: pd.DataFrame) -> Content:
    # An index is data if it has a name or holds dates. Otherwise it only numbers the rows.
    if any(level is not None for level in frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
        repeated = all(level in frame.columns for level in frame.index.names)
        frame = frame.reset_index(drop=repeated, allow_duplicates=True)
    check_shape(name, *frame.shape)
    columns = [(str(column), _of_series(name, series)) for column, series in frame.items()]
    categories = tuple(str(column) for column, dtype in frame.dtypes.items() if dtype == "category")
    return replace(_content(name, columns, "Read from a data frame."), categories=categories)


def _of_series(name: str, series: pd.Series) -> Cells:
    if (
        series.dtype == "category"
        or series.dtype == object
        or isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype)
    ):
        values = series.astype(object).where(series.notna(), None).tolist()
        if series.dtype == object and pd.api.types.infer_dtype(series) == "datetime":
            offsets = pd.to_timedelta([value and value.utcoffset() for value in values]).total_seconds()
            return replace(Cells.of_objects(values), utc_offsets=offsets.to_numpy())
        return Cells.of_objects(values)
    try:
        return _of_arrow(name, str(series.name), pa.array(series))
    except (pa.ArrowException, TypeError):
        raise _unreadable(name, str(series.name), series.dtype) from None


def read_parquet(name: str, data: bytes) -> Content:
    import pyarrow.parquet as pq

    plain = pq.ParquetFile(pa.BufferReader(data))
    facts, schema = plain.metadata, plain.schema_arrow
    check_shape(name, facts.num_rows, facts.num_columns)
    check_unpacked(name, sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups)))
    for field in schema:
        if pa.types.is_nested(field.type) or pa.types.is_fixed_size_binary(field.type):
            raise _unreadable(name, field.name, field.type)
    # A long text is stored once however many rows repeat it, so it is measured before it is expanded.
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=schema.names).read(use_threads=False)
    check_unpacked(name, sum(_expanded_size(chunk) for column in table.columns for chunk in column.chunks))
    columns = [
        (column, _of_arrow(name, column, values))
        for column, values in zip(table.column_names, table.columns, strict=True)
        if not column.startswith("__index_level_") or pa.types.is_timestamp(values.type)
    ]
    return as_in_source(_content(name, columns, "Read as Parquet."), schema.metadata)


def _expanded_size(values: pa.Array) -> int:
    if not pa.types.is_dictionary(values.type):
        return values.nbytes
    lengths = pc.binary_length(values.dictionary.cast(TEXT)).take(values.indices)
    return (pc.sum(lengths).as_py() or 0) + CELL_BYTES * len(values)


def read_npz(name: str, archive: zipfile.ZipFile) -> Content:
    shapes = {member: _shape(name, archive, member) for member in archive.namelist()}
    if len({shape[0] for shape in shapes.values()}) > 1:
        lengths = listing(f"{member.removesuffix('.npy')}: {shape[0]}" for member, shape in shapes.items())
        raise InputError(
            f"The arrays in {name} differ in length ({lengths}). Save one table in each file.",
            code="bad_table",
        )
    rows = max(shape[0] for shape in shapes.values())
    check_shape(name, rows, sum(math.prod(shape[1:]) for shape in shapes.values()))
    columns = []
    for member in shapes:
        key = member.removesuffix(".npy")
        array = np.lib.format.read_array(archive.open(member), allow_pickle=False)
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        if array.dtype.kind == "M":
            array = array.astype("datetime64[s]")
        parts = {key: array} if array.ndim == 1 else {f"{key}_{j}": part for j, part in enumerate(array.T, 1)}
        columns += [(column, _of_arrow(name, column, pa.array(part))) for column, part in parts.items()]
    return _content(name, columns, "Read as NumPy arrays.")


def _shape(name: str, archive: zipfile.ZipFile, member: str) -> tuple[int, ...]:
    """Read and check an array's shape from its header, so that nothing is allocated for one that is too large."""
    with archive.open(member) as stream:
        start = io.BytesIO(stream.read(1 << 16))
    old = np.lib.format.read_magic(start) == (1, 0)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(
        start
    )
    key = member.removesuffix(".npy")
    if dtype.kind not in "biufUSM":
        raise _unreadable(name, key, dtype)
    if len(shape) not in (1, 2):
        raise InputError(
            Location(name),
            f": the array '{key}' has the shape {shape}. Reshape it to (rows,) or (rows, columns).",
            code="bad_table",
        )
    check_unpacked(name, math.prod(shape) * dtype.itemsize)
    return shape


def _of_arrow(name: str, column: str, values: pa.Array | pa.ChunkedArray) -> Cells:
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if pa.types.is_decimal(values.type):
        values = values.cast(TEXT).cast(pa.float64())
    if pa.types.is_floating(values.type):
        values = values.cast(pa.float32()) if values.type == pa.float16() else values
        return Cells(pc.if_else(pc.is_nan(values), None, values))
    if pa.types.is_integer(values.type) or pa.types.is_boolean(values.type):
        return Cells(values)
    offsets = None
    if pa.types.is_timestamp(values.type):
        local = pc.local_timestamp(values)
        if values.type.tz:
            offsets = (
                pc.seconds_between(values.cast(local.type), local)
                .to_numpy(zero_copy_only=False)
                .astype(float)
            )
        values = local.cast(pa.timestamp("s"), safe=False)
        if pc.all(pc.equal(pc.floor_temporal(values, unit="day"), values)).as_py():
            values = values.cast(pa.date32())
    try:
        return replace(Cells.of_text(pc.fill_null(values.cast(TEXT), "")), utc_offsets=offsets)
    except pa.ArrowException:
        raise _unreadable(name, column, values.type) from None


def _unreadable(name: str, column: str, held: object) -> InputError:
    return InputError(
        Location(name),
        f": '{column}' holds values of the type {held}. Convert it to numbers, text or dates, or remove it.",
        code="bad_table",
    )


def _content(name: str, columns: Sequence[tuple[str, Cells]], note: str) -> Content:
    rows = len(columns[0][1].written) if columns else 0
    if not rows:
        raise InputError(
            Location(name), " is empty. It needs at least one column and one row.", code="no_data"
        )
    named = [(column.strip() or f"column_{place}", cells) for place, (column, cells) in enumerate(columns, 1)]
    return Content(name_columns(name, named), np.arange(1, rows + 1), (note,), ".")
