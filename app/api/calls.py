"""Answering a call to the API: from its query and body to the JSON that the command would print."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar, get_origin

import pandas as pd
from pydantic.fields import FieldInfo

from app.answers import (
    RecordOptions,
    decide_with_plan,
    printed_json,
    record_json,
)
from core.decisions.request import DecisionRequest, ReadingOptions
from core.errors import InputError
from core.options import Options
from core.options.validation import explained
from core.plans.reviewing import score
from core.plans.superseding import ListInUseError
from core.tables import Files
from core.tables.sizes import check_shape
from db.errors import StorageError
from db.home import Home
from db.plans.names import NoSuchPlanError
from db.plans.store import open_plan

BODY = "the request"  # what messages call the rows
# By option and key in the body.
FURTHER_FILES = {"stock": "the stock count", "in_stock": "the flags", "predictions": "the predictions"}
Chosen = TypeVar("Chosen", bound=Options)
STATUSES = {NoSuchPlanError: 404, ListInUseError: 409, StorageError: 503}  # any other refusal is 422


class ScoreOptions(ReadingOptions):
    label: str | None = None


def call(
    folder: Path, plan: str, command: str, query: Sequence[tuple[str, str]], body: bytes, *, is_json: bool
) -> tuple[int, dict[str, Any]]:
    """Carry out one call to the API, and return the status and the content of the answer."""
    try:
        with closing(Home(folder)) as home:
            if command == "record":
                return 200, record_json(home, plan, _options(RecordOptions, query))
            is_json = is_json or re.match(rb'\s*(\[\s*)?\{\s*"', body) is not None
            files = Files(contents=_json_files(body) if is_json else {BODY: _whole_file(body)})
            if command == "score":
                scoring = _options(ScoreOptions, query)
                return 200, score(
                    open_plan(home, plan), files, BODY, label=scoring.label, dialect=scoring.dialect
                ).to_dict()
            given = _given(DecisionRequest.options(), query)
            for key, name in FURTHER_FILES.items():
                if key in given:
                    raise InputError(
                        f'Send {name} in the body, as {{"rows": ..., "{key}": ...}}.', code="bad_request"
                    )
                given[key] = name if name in files.contents else None
            request = DecisionRequest.from_options(files, BODY, given)
            return 200, printed_json(decide_with_plan(home, plan, request), request)
    except InputError as error:
        return STATUSES.get(type(error), 422), {"error": str(error)} | error.details()


def _options(kind: type[Chosen], query: Sequence[tuple[str, str]]) -> Chosen:
    with explained():
        return kind.model_validate(_given(kind.model_fields, query))


def _given(fields: Mapping[str, FieldInfo], query: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Return a query string's options as a dict by field name, not yet validated.

    A field that takes several values gets a list, and any other is refused if repeated. A switch with no value is
    True.
    """
    given: dict[str, Any] = {}
    for name, value in query:
        field = fields.get(key := name.replace("-", "_"))
        if field and get_origin(field.annotation) in (tuple, Mapping):
            given.setdefault(key, []).append(value)
        elif key in given:
            raise InputError(f"'{name}' is given twice. Keep one.", code="bad_option")
        elif key != "json":
            given[key] = True if field and field.annotation is bool and not value else value
    return given


def _whole_file(body: bytes) -> bytes:
    """Return the body as a file. Refuse one that curl's -F has wrapped in a form, or whose line ends -d has dropped."""
    is_form = re.match(rb"--[^\r\n]+\r\ncontent-disposition: *form-data", body, re.IGNORECASE)
    if is_form or re.fullmatch(rb"[^\r\n\0]+", body):
        fault = "a form" if is_form else "a single line"
        raise InputError(
            f"The request is {fault}. Send the file as it is, as curl does with --data-binary @FILE.",
            code="bad_request",
        )
    return body


def _json_files(body: bytes) -> dict[str, bytes | pd.DataFrame]:
    """Read a list of records, or an object of `rows` and `FURTHER_FILES`, each as records or as CSV text."""
    sent = _parsed(body)
    if not (isinstance(sent, dict) and "rows" in sent and sent.keys() <= {"rows", *FURTHER_FILES}):
        return {BODY: _records(BODY, sent)}
    named = {FURTHER_FILES.get(key, BODY): one for key, one in sent.items()}
    return {
        name: one.encode() if isinstance(one, str) else _records(name, one) for name, one in named.items()
    }


def _parsed(body: bytes) -> Any:
    try:
        sent = json.loads(body)
        json.dumps(sent, ensure_ascii=False).encode()  # JSON can spell half a character, and no table can
    except (ValueError, RecursionError) as error:
        where = (
            f" at line {error.lineno}, column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        raise InputError(f"The request is not valid JSON{where}.", code="bad_request") from None
    return sent


def _records(name: str, records: Any) -> pd.DataFrame:
    if not (isinstance(records, list) and records and all(isinstance(record, dict) for record in records)):
        raise InputError(
            'Send a list of records, one for each row, such as [{"id": "P17", "age": 64}].',
            code="bad_request",
        )
    check_shape(name, len(records), len({key for record in records for key in record}))
    for number, record in enumerate(records, start=1):
        if nested := [key for key, value in record.items() if isinstance(value, list | dict)]:
            raise InputError(
                f"Record {number}: '{nested[0]}' must be a number, a text, true, false or null.",
                code="bad_request",
            )
    return pd.DataFrame(records, dtype=object)
