"""Reads an `.lp` or `.mps` file, and refuses one that HiGHS would read as something else than it says."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Self

import highspy
import numpy as np
from charset_normalizer import from_bytes
from scipy import sparse

from core.arrays import Bools, Floats, Ints
from core.errors import InputError, listing
from core.tables import Files

# Pyomo and PuLP write a constant as a fixed variable, which is no part of the user's decision.
CONSTANTS = {"ONE_VAR_CONSTANT": 1.0, "__dummy": 0.0}
ROWS_OF_CONSTANTS = ("c_e_ONE_VAR_CONSTANT", "_dummy")
SIGNS = str.maketrans({"\N{MINUS SIGN}": "-", "≤": "<=", "≥": ">="})  # as a model is copied from a paper


@dataclass(frozen=True)
class LinearModel:
    """Optimise constant + costs.x where floors <= matrix x <= ceilings and lower <= x <= upper."""

    file: str
    maximise: bool | None  # None if the file does not say
    variables: tuple[str, ...]
    constant: float
    costs: Floats  # (variables,)
    lower: Floats
    upper: Floats
    whole: Bools
    rows: tuple[str, ...]
    matrix: sparse.csr_array  # (rows, variables)
    floors: Floats  # (rows,)
    ceilings: Floats

    def with_variables(self, kept: Ints) -> Self:
        return replace(
            self,
            variables=tuple(self.variables[variable] for variable in kept),
            costs=self.costs[kept],
            lower=self.lower[kept],
            upper=self.upper[kept],
            whole=self.whole[kept],
            matrix=self.matrix[:, kept],
        )

    def with_rows(self, kept: Ints) -> Self:
        return replace(
            self,
            rows=tuple(self.rows[row] for row in kept),
            matrix=self.matrix[kept],
            floors=self.floors[kept],
            ceilings=self.ceilings[kept],
        )


def read_model(files: Files, name: str) -> LinearModel:
    file = PureWindowsPath(name).name
    ending = Path(file).suffix.lower()
    if ending not in (".lp", ".mps"):
        raise InputError(f"The model '{file}' must be a file ending in .lp or .mps.")
    text = _text(file, files.read(name))
    parsed = _parse(file, ending, text)
    program = parsed.lp_
    if parsed.hessian_.dim_:
        raise InputError(f"{file} has a quadratic objective. Only linear models can be used.")
    kinds = program.integrality_ or [highspy.HighsVarType.kContinuous] * program.num_col_
    plain = (highspy.HighsVarType.kContinuous, highspy.HighsVarType.kInteger)
    if others := [name for name, kind in zip(program.col_names_, kinds, strict=False) if kind not in plain]:
        raise InputError(
            f"{file} has semi-continuous variables ({listing(others)}). Model each with a binary variable."
        )
    whole = np.array([kind == highspy.HighsVarType.kInteger for kind in kinds], dtype=bool)
    entries = program.a_matrix_
    model = LinearModel(
        file=file,
        maximise=_maximises(text, ending, program.sense_),
        variables=tuple(program.col_names_),
        constant=program.offset_,
        costs=np.array(program.col_cost_, dtype=np.float64),
        lower=np.where(whole, np.ceil(np.array(program.col_lower_) - 1e-9) + 0.0, program.col_lower_),
        upper=np.where(whole, np.floor(np.array(program.col_upper_) + 1e-9), program.col_upper_),
        whole=whole,
        rows=tuple(program.row_names_),
        matrix=sparse.csc_array(
            (entries.value_, entries.index_, entries.start_), shape=(program.num_row_, program.num_col_)
        ).tocsr(),
        floors=np.array(program.row_lower_, dtype=np.float64),
        ceilings=np.array(program.row_upper_, dtype=np.float64),
    )
    return _checked(_without_constants(_named(model)))


def _text(file: str, data: bytes) -> str:
    if not data.strip():
        raise InputError(f"{file} is empty. Write the model to it again.")
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None:
        raise InputError(f"{file} is not text. Write the model again as a plain .lp or .mps file.")
    # HiGHS takes a no-break space for part of a name, so that "3 x" would become a variable of its own.
    spaced = re.sub(r"[^\S\r\n\t]", " ", re.sub("[\ufeff\u200b]", "", str(match)))
    return re.sub(r"\r\n?", "\n", spaced).translate(SIGNS)


def _parse(file: str, ending: str, text: str) -> highspy.HighsModel:
    highs, log = highspy.Highs(), []
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with TemporaryDirectory() as folder:  # HiGHS reads only from a path
        path = Path(folder) / f"model{ending}"
        path.write_text(text, encoding="utf-8")
        status = highs.readModel(str(path))
    # A part that HiGHS ignores, such as a constant on a row's left, would leave another model than the user's.
    faults = [line for line in log if re.match(r"ERROR|WARNING.*(ignored|same name)", line)]
    if faults or status == highspy.HighsStatus.kError:
        cause = _cause(faults[0].replace(str(path), file)) if faults else "HiGHS gives no cause"
        raise InputError(f"{file} cannot be read as an {ending[1:].upper()} file: {cause}. Correct the file.")
    return highs.getModel()


def _cause(message: str) -> str:
    cause = message.splitlines()[0].split(":", 1)[1].strip().rstrip(".")
    place = re.search(r"-->.*:(\d+):\d+", message)
    return f"on line {place[1]}, {cause}" if place else cause


def _maximises(text: str, ending: str, sense: highspy.ObjSense) -> bool | None:
    """MPS has no sense of its own. Some writers add a section for it, and PuLP a comment that HiGHS skips."""
    if ending == ".lp" or re.search(r"^\s*OBJSENSE", text, re.MULTILINE | re.IGNORECASE):
        return sense == highspy.ObjSense.kMaximize
    comment = re.search(r"^\*\s*SENSE:\s*(max|min)", text, re.MULTILINE | re.IGNORECASE)
    return comment[1].lower() == "max" if comment else None


def _named(model: LinearModel) -> LinearModel:
    if (len(model.rows), len(model.variables)) != model.matrix.shape:
        raise InputError(
            f"{model.file} uses a name twice. Give each variable and each row a name of its own."
        )
    return model


def _without_constants(model: LinearModel) -> LinearModel:
    values = np.array([CONSTANTS.get(name, 0.0) for name in model.variables])
    shifts = model.matrix @ values
    folded = replace(
        model,
        constant=model.constant + float(model.costs @ values),
        floors=model.floors - shifts,
        ceilings=model.ceilings - shifts,
    )
    variables = np.flatnonzero([name not in CONSTANTS for name in model.variables])
    rows = np.flatnonzero([name not in ROWS_OF_CONSTANTS for name in model.rows])
    return folded.with_variables(variables).with_rows(rows)


def _checked(model: LinearModel) -> LinearModel:
    if not model.variables:
        raise InputError(f"{model.file} is empty: it has no variables. Write the model to it again.")
    if not np.isfinite(model.costs).all():
        raise InputError(f"{model.file} has an infinite objective coefficient. Use numbers below 1e20.")
    if crossed := [model.variables[variable] for variable in np.flatnonzero(model.lower > model.upper)]:
        raise InputError(
            f"{model.file} is infeasible: no value lies within the bounds of {listing(crossed)}. Correct them."
        )
    return model
