"""Columns such as names, phone numbers and ids, which tell rows apart and from which nothing can be learned."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from core.errors import Notice, listing
from core.tables import Table

FEWEST_VALUES = 50  # fewer may be kinds of thing, unless every row has its own
FEWEST_ROWS = 20
ROWS_PER_ID = 10  # an id that repeats more often may be a shop's or a product's, and worth learning from
SAMPLE = 200  # rows that show how numbers are written
PHONE_DIGITS = 7
CODE_DIGITS = 9  # amounts this large hardly ever have the same length in every row
_WHOSE = "((cell|client|contact|customer|home|member|mobile|patient|primary|work) ?)?"
_PERSONAL = re.compile(
    rf"{_WHOSE}(((tele)?phone|tel|mobile|whatsapp|fax)( number| no| nr)?|e ?mail( address)?|msisdn|ssn|iban"
    r"|(sur|first ?|last ?|full ?|user ?)name)"
)
_ID = re.compile(
    r"(.* )?(id|uuid|guid|mrn)|name|unnamed"
    r"|(account|card|case|client|contact|customer|invoice|member|order|patient|record|serial) (name|number|no|nr)"
)


def mostly_distinct(values: int, rows: int) -> bool:
    """Tell whether a column of `rows` rows has so many distinct `values` that it is an id and not a category."""
    return values > max(FEWEST_VALUES, rows / 2)


def identifies(table: Table, column: str, people: int | None = None) -> bool:
    """Tell whether a column is an identifier, such as a name, a phone number or an id, by its header and its values.

    `people` is how many the rows are about, if each of them has several.
    """
    # 'patient id' for PatientID and patient_id alike
    header = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column))).casefold()
    look = table.look(column)
    if look != "text" and not (look == "number" and _are_codes(table.first_cells(column, SAMPLE), header)):
        return False
    rows_per_value = math.inf if _PERSONAL.fullmatch(header) else ROWS_PER_ID if _ID.fullmatch(header) else 2
    spellings, codes = table.coded(column, blank_missing=True).pruned()
    values, filled = int((spellings != "").sum()), int((spellings != "")[codes].sum())
    if people is not None and (_PERSONAL.fullmatch(header) or values > max(people / 2, FEWEST_ROWS / 2)):
        return True
    return values == filled >= FEWEST_ROWS or values > max(FEWEST_VALUES, filled / rows_per_value)


def identifying_inputs(tables: Iterable[Table], inputs: Sequence[str]) -> Iterator[Notice]:
    """Warn of the `inputs` that are identifiers, such as names. These are inputs only if a study lists them itself."""
    if names := [name for table in tables for name in filter(table.find, inputs) if identifies(table, name)]:
        yield Notice(
            "identifying_input",
            f"Each row or person has a value of its own in {listing(names)}, as with names or phone numbers. Nothing "
            "can be learned from that, and every trained method stores such texts. Leave them out of the inputs.",
        )


def _are_codes(cells: Sequence[str], header: str) -> bool:
    """Tell whether a column's numbers are ids or phone numbers and not amounts, by their length and the `header`.

    Short ones under 'phone' are amounts: they may count the orders that came that way.
    """
    numbers = [
        cell.removesuffix(".0").replace(" ", "").lstrip("+") for cell in cells if re.search(r"\d", cell)
    ]
    if not all(map(str.isdigit, numbers)):
        return False
    lengths = set(map(len, numbers))
    if _PERSONAL.fullmatch(header):
        return max(lengths, default=PHONE_DIGITS) >= PHONE_DIGITS
    return bool(_ID.fullmatch(header)) or (len(lengths) == 1 and min(lengths) >= CODE_DIGITS)
