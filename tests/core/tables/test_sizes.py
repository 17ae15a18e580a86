import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.tables import Files
from tests.core.tables.saving import archive, npz, ods, ods_cell, ods_row, read, xls, xlsx
from tests.refusals import refused

SAVERS = {
    "csv": lambda frame: frame.to_csv(index=False),
    "xlsx": lambda frame: xlsx(Data=[list(frame), *frame.to_numpy().tolist()]),
    "ods": lambda frame: ods(*(ods_row(*map(ods_cell, row)) for row in [list(frame), *frame.to_numpy()])),
    "parquet": lambda frame: frame.to_parquet(),
    "npz": lambda frame: npz(c=frame.to_numpy()),
    "frame": lambda frame: frame,
}


def ones(rows, columns):
    return pd.DataFrame(np.ones((rows, columns))).add_prefix("c")


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
def test_rows_and_columns_at_the_limit_and_just_past_it(save, monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_ROWS", "20")
    monkeypatch.setenv("DFLBOARD_MAX_COLUMNS", "4")
    assert len(read(save(ones(20, 4)))) == 20
    with refused("past_limit", "20 rows", "DFLBOARD_MAX_ROWS"):
        read(save(ones(21, 4)))
    with refused("past_limit", "4 columns", "DFLBOARD_MAX_COLUMNS"):
        read(save(ones(20, 5)))


def test_upload_size_at_the_limit_and_just_past_it(tmp_path, monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_UPLOAD_MB", "1")
    (tmp_path / "at").write_bytes(bytes(1_000_000))
    (tmp_path / "past").write_bytes(bytes(1_000_001))
    files = Files(tmp_path, {"given": bytes(1_000_001)})
    assert len(files.read("at")) == 1_000_000
    for name in ("past", "given"):
        with refused("past_limit", name, "1 MB per file"):
            files.read(name)


def test_unpacked_size_at_the_limit_and_just_past_it(monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_UNPACKED_MB", "1")
    rows = (1_000_000 - 128) // 8  # an array's header takes 128 bytes
    assert len(read(npz(x=np.zeros(rows)))) == rows
    with refused("past_limit", "1 MB"):
        read(npz(x=np.zeros(rows + 1)))


def padded_workbook(megabytes):
    buffer = io.BytesIO(xlsx(Data=[["a"], [1]]))
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as packed,
        packed.open("xl/padding.xml", "w") as member,
    ):
        for _ in range(megabytes):
            member.write(b" " * 1_000_000)
    return buffer.getvalue()


def parquet(values):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"x": values}), buffer, store_schema=False)
    return buffer.getvalue()


def array_header(shape):
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(buffer, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return buffer.getvalue()


def bombs():
    """Small files, each with the limit that it must meet. UNPACKED_MB is 100 and ROWS five million."""
    small, long = [["a"], [1]], "x" * 32_000
    return {
        "padded.xlsx": (padded_workbook(100), "UNPACKED_MB"),
        "far_corner.xlsx": (xlsx(lambda sheet: sheet.write("XFD1048576", 1), Data=small), "UNPACKED_MB"),
        "far_cell.xlsx": (xlsx(lambda sheet: sheet.write(1_000_000, 4_000, 1), Data=small), "UNPACKED_MB"),
        "shared_text.xlsx": (xlsx(Data=[[long] * 20] * 1_500), "UNPACKED_MB"),
        "far_cells.xls": (xls(*[{(0, 0): "a", (65_535, 255): 1}] * 8), "UNPACKED_MB"),
        "rows.ods": (ods(ods_row(ods_cell(1), run=10**9)), "ROWS"),
        "cells.ods": (ods(ods_row(ods_cell(1, run=4_000), run=10**6)), "UNPACKED_MB"),
        "text.ods": (ods(ods_row(ods_cell(long), run=10**6)), "UNPACKED_MB"),
        "rows.parquet": (parquet(pa.nulls(5_000_001, pa.int8())), "ROWS"),
        "text.parquet": (
            parquet(pa.DictionaryArray.from_arrays(np.zeros(10**5, "i4"), [long])),
            "UNPACKED_MB",
        ),
        "claim.npz": (archive({"x.npy": array_header((10**6, 4_000))}), "UNPACKED_MB"),
        "rows.csv": (b"a\n" + b"1\n" * 5_000_001, "ROWS"),
        "columns.csv": (b"," * 10_000_000, "COLUMNS"),
        "sparse.csv": (b"a," * 4_000 + b"\n" + b"1,1\n" * 10**6, "UNPACKED_MB"),
    }


def test_a_stray_cell_is_named_as_the_cause(monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_COLUMNS", "4")
    for cell, refusal in [
        ("Z9", refused("past_limit", "row 9 and column 26", "stray cells")),
        ("XFD1048576", refused("past_limit", "stray cells")),
    ]:
        with refusal:
            read(xlsx(lambda sheet, cell=cell: sheet.write(cell, 1), Data=[["a"], [1]]))


def test_an_ods_sheet_is_not_cut_short_in_silence():
    with refused("past_limit", "1,048,576"):
        read(ods(ods_row(ods_cell("a")), ods_row(ods_cell(1), run=1_048_576)))


CAPPED = """
import json, pathlib, resource, sys
from core.errors import InputError
from core.tables import Files
import psutil
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 400_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
folder, refusals = pathlib.Path(sys.argv[1]), {}
for path in folder.iterdir():
    try:
        Files(folder).table(path.name)
    except InputError as error:
        refusals[path.name] = str(error)
print(json.dumps(refusals))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_small_files_that_unpack_hugely_are_refused_under_a_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("DFLBOARD_MAX_UNPACKED_MB", "100")
    monkeypatch.setenv("DFLBOARD_MAX_ROWS", "5000000")
    monkeypatch.setenv("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own allocator reserves a gigabyte
    cases = bombs()
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    child = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True, timeout=120
    )
    assert child.returncode == 0, child.stderr
    refusals = json.loads(child.stdout)
    for name, (_, limit) in cases.items():
        assert f"DFLBOARD_MAX_{limit}" in refusals[name], name
