"""Reads an `.lp` or `.mps` file, and refuses one that HiGHS would misread."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Self

import highspy
import numpy as np
from scipy import sparse

from core.arrays import Bools, Floats, Ints
from core.errors import InputError, Location, listing
from core.problems.custom.lp_format import LpFile, is_slip, prepare_lp
from core.problems.files import Files
from core.problems.solvers.highs import set_options

# Modelling tools write a constant as a fixed variable, which is no part of the user's decision.
CONSTANTS = {"ONE_VAR_CONSTANT": 1.0, "__dummy": 0.0}
GUROBI_CONSTANT = "Constant"  # OR-Tools' too. Unless it is fixed at 1, it is a variable of the user's own
ROWS_OF_CONSTANTS = ("c_e_ONE_VAR_CONSTANT", "_dummy")
MOST_UNUSED = 20  # how many unused variables are checked for a misspelling
SIGNS = str.maketrans({"\N{MINUS SIGN}": "-", "≤": "<=", "≥": ">="})  # as a model is copied from a paper
# HiGHS also says that it "ignored" the fractional bounds of whole variables, such as Pyomo's 10E20, but it keeps them.
FAULT = re.compile(r"ERROR|WARNING(?!.*ignored 0 duplicate values and \d+ fractional).*(ignored|same name)")


@dataclass(frozen=True)
class LinearModel:
    """A model file's LP or MILP: optimise constant + costs.x where floors <= matrix x <= ceilings, within bounds."""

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
        raise InputError(f"The model '{file}' must be a file ending in .lp or .mps.", code="unreadable_file")
    return _model_of(file, files.text(name))


@lru_cache(maxsize=1)  # a study builds its problem for every check and run
def _model_of(file: str, content: str) -> LinearModel:
    text = _normalised(file, content)
    if file.lower().endswith(".mps"):
        return _checked(replace(_parse(file, text), maximise=_mps_maximises(file, text)))
    lp = prepare_lp(text)
    model = _parse(file, lp.text, lp.restore)
    _refuse_slips(model, lp)
    binary = np.array([variable in lp.binaries for variable in model.variables], dtype=bool)
    lower = np.where(binary, np.maximum(model.lower, 0.0), model.lower)
    upper = np.where(binary, np.minimum(model.upper, 1.0), model.upper)
    return _checked(replace(model, lower=lower, upper=upper))


def _parse(file: str, text: str, restore: Callable[[str], str] = str) -> LinearModel:
    """Read a model's text with HiGHS. `restore` gives back the user's names, where `text` has aliases for them."""
    parsed = _read_with_highs(file, text, restore)
    program = parsed.lp_
    if parsed.hessian_.dim_:
        raise InputError(
            Location(file), " has a quadratic objective. Only linear models can be used.", code="bad_model"
        )
    kinds = program.integrality_ or [highspy.HighsVarType.kContinuous] * program.num_col_
    variables = tuple(map(restore, program.col_names_))
    supported = (highspy.HighsVarType.kContinuous, highspy.HighsVarType.kInteger)
    if others := [name for name, kind in zip(variables, kinds, strict=False) if kind not in supported]:
        raise InputError(
            Location(file),
            f" has semi-continuous variables ({listing(others)}). Model each with a binary variable.",
            code="bad_model",
        )
    whole = np.array([kind == highspy.HighsVarType.kInteger for kind in kinds], dtype=bool)
    entries = program.a_matrix_
    model = LinearModel(
        file=file,
        maximise=program.sense_ == highspy.ObjSense.kMaximize,
        variables=variables,
        constant=program.offset_,
        costs=np.array(program.col_cost_, dtype=np.float64),
        lower=np.where(whole, np.ceil(np.array(program.col_lower_) - 1e-9) + 0.0, program.col_lower_),
        upper=np.where(whole, np.floor(np.array(program.col_upper_) + 1e-9), program.col_upper_),
        whole=whole,
        rows=tuple(map(restore, program.row_names_)),
        matrix=sparse.csc_array(
            (entries.value_, entries.index_, entries.start_), shape=(program.num_row_, program.num_col_)
        ).tocsr(),
        floors=np.array(program.row_lower_, dtype=np.float64),
        ceilings=np.array(program.row_upper_, dtype=np.float64),
    )
    return _without_constants(_named(model))


def _normalised(file: str, text: str) -> str:
    """Replace the spaces, line ends and signs that HiGHS would misread with plain ones."""
    if not text.strip():
        raise InputError(Location(file), " is empty. Write the model to it again.", code="no_data")
    # HiGHS takes a no-break space for part of a name, so that "3 x" would become a variable of its own.
    spaced = re.sub(r"[^\S\r\n\t]", " ", re.sub("[\0\ufeff\u200b]", "", text))
    return re.sub(r"\r\n?", "\n", spaced).translate(SIGNS)


def _read_with_highs(file: str, text: str, restore: Callable[[str], str]) -> highspy.HighsModel:
    highs, log, ending = highspy.Highs(), [], Path(file).suffix.lower()
    set_options(highs, {"log_to_console": False, "small_matrix_value": 1e-12})
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with TemporaryDirectory() as folder:  # HiGHS reads only from a path
        path = Path(folder) / f"model{ending}"
        path.write_text(text, encoding="utf-8")
        status = highs.readModel(str(path))
    # A part that HiGHS ignores, such as a constant on a row's left, would silently change the model.
    faults = [restore(line) for line in log if FAULT.match(line)]
    if faults or status == highspy.HighsStatus.kError:
        cause = _cause(faults[0].replace(str(path), file)) if faults else "HiGHS gives no cause"
        raise InputError(
            Location(file),
            f" cannot be read as an {ending[1:].upper()} file: {cause}. Correct the file.",
            code="unreadable_file",
        )
    return highs.getModel()


def _cause(message: str) -> str:
    cause = message.splitlines()[0].split(":", 1)[1].strip().rstrip(".")
    place = re.search(r"-->.*:(\d+):\d+", message)
    return f"on line {place[1]}, {cause}" if place else cause


def _mps_maximises(file: str, text: str) -> bool | None:
    """Tell whether an MPS file maximises, or None if it does not say.

    The sense is in an OBJSENSE section, some of whose spellings HiGHS skips, or else in PuLP's comment.
    """
    flags = re.MULTILINE | re.IGNORECASE
    section = re.search(r"^\s*OBJSENSE(?:\s|^\*.*)+(\S+)", text, flags)
    if not (given := section or re.search(r"^\*\s*SENSE:\s*(max|min)", text, flags)):
        return None
    if not given[1].upper().startswith(("MAX", "MIN")):
        raise InputError(
            Location(file), f" has '{given[1]}' after OBJSENSE. Write MAX or MIN there.", code="bad_model"
        )
    return given[1].upper().startswith("MAX")


def _refuse_slips(model: LinearModel, lp: LpFile) -> None:
    """Raise an `InputError` if a variable's name looks like a typing mistake, such as `x/2` or a misspelling.

    The LP format would silently make a new variable of it.
    """
    variables = set(model.variables)
    if slips := [name for name in model.variables if is_slip(name, variables)]:
        places = ", ".join(f"'{name}' on line {lp.first_lines[name]}" for name in slips[:8])
        raise InputError(
            Location(model.file),
            f" would get new variables from {places}. An LP file has no brackets, division or powers: write each "
            "term as a number and a name, such as 0.5 x, and put only spaces between the names of a list.",
            code="bad_model",
        )
    used = variables & lp.used
    for name in [name for name in model.variables if name not in used][:MOST_UNUSED]:
        # Names that differ in a digit, such as x1 and x11, are members of one family and no misspelling.
        alike = {other.lower(): other for other in used if _digits(other) == _digits(name)}
        for meant in get_close_matches(name.lower(), alike, n=1, cutoff=0.85):
            raise InputError(
                Location(model.file),
                f", line {lp.first_lines[name]}: '{name}' is in neither the objective nor a row. Did you mean "
                f"'{alike[meant]}'? If not, add 0 {name} to the objective.",
                code="bad_model",
            )


def _digits(name: str) -> list[str]:
    return re.findall(r"\d+", name)


def _named(model: LinearModel) -> LinearModel:
    if (len(model.rows), len(model.variables)) != model.matrix.shape:
        raise InputError(
            Location(model.file),
            " uses a name twice. Give each variable and each row a name of its own.",
            code="bad_model",
        )
    return model


def _without_constants(model: LinearModel) -> LinearModel:
    constants = dict(CONSTANTS)
    if (GUROBI_CONSTANT, 1, 1) in zip(model.variables, model.lower, model.upper, strict=True):
        constants[GUROBI_CONSTANT] = 1.0
    values = np.array([constants.get(name, 0.0) for name in model.variables])
    shifts = model.matrix @ values
    folded = replace(
        model,
        constant=model.constant + float(model.costs @ values),
        floors=model.floors - shifts,
        ceilings=model.ceilings - shifts,
    )
    variables = np.flatnonzero([name not in constants for name in model.variables])
    rows = np.flatnonzero([name not in ROWS_OF_CONSTANTS for name in model.rows])
    return folded.with_variables(variables).with_rows(rows)


def _checked(model: LinearModel) -> LinearModel:
    if not model.variables:
        raise InputError(
            Location(model.file),
            " is empty: it has no variables. Write the model to it again.",
            code="no_data",
        )
    if not np.isfinite(model.costs).all():
        raise InputError(
            Location(model.file),
            " has an infinite objective coefficient. Use numbers below 1e20.",
            code="bad_model",
        )
    if crossed := [model.variables[variable] for variable in np.flatnonzero(model.lower > model.upper)]:
        raise InputError(
            Location(model.file),
            f" is infeasible: no value lies within the bounds of {listing(crossed)}. Correct them.",
            code="no_optimum",
        )
    return model
