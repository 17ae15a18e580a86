"""From files to rows that are ready to be made into instances: joined, reshaped, and with their inputs chosen."""

from collections.abc import Iterator
from dataclasses import replace

from core.data import roles
from core.data.layouts.ordering import check_list_order
from core.data.layouts.registry import infer_layout, layout_of
from core.data.layouts.wide import wide_items
from core.errors import InputError, Key, Location, Notice, listing
from core.history.columns.training import for_training
from core.history.exports.reshape import reshaped
from core.history.request import Ahead, HistoryRequest
from core.problems.template import Template
from core.rows.identifying_inputs import identifies
from core.rows.items_file import ItemsFile
from core.rows.joining import check_same_names, join_targets
from core.rows.keys import key_names
from core.rows.options import Data, Split
from core.rows.request import ReadRequest
from core.rows.rows import Rows
from core.tables import Files, Table


def study_rows(
    files: Files, data: Data, split: Split, template: Template, *, strict: bool = True
) -> tuple[ReadRequest, list[Notice]]:
    """Read and join a study's files, and choose its layout and inputs. Returns the request, and warnings."""
    template = roles.for_history(template) if data.history else template
    rows, template = _joined(files, data, split, template, strict=strict)
    rows, data, template = reshaped(rows, data, template)
    roles.require_targets(template)
    roles.check_columns(rows, data, split, template)
    data = data.model_copy(update={"layout": data.layout or infer_layout(rows, data, template)})
    layout_of(data)  # refuses an unknown name

    features, notices = files.table(data.features, data), list[Notice]()
    inputs = roles.choose_inputs(rows, data, split, template, features)
    if data.history:
        rows, data, notices = for_training(as_history(ReadRequest(rows, data, template, files)), inputs)
    elif inputs:
        data = data.model_copy(update={"inputs": tuple(inputs)})
    else:
        keys = set(map(features.find, (*data.instance, *data.item)))
        ids = [column for column in features.columns if column not in keys and identifies(features, column)]
        raise InputError(
            Location(features.name),
            " has no column to predict from, besides keys and targets. ",
            f"Nothing can be learned from {listing(ids)}, whose values only tell rows apart. " if ids else "",
            "Add some columns, or if it is a history of dates and quantities, set ",
            Key("history", table="data"),
            ".",
            code="missing_column",
        )
    if strict:
        check_list_order(rows, data, template)
    data = data.model_copy(update={"exclude": (), "population": data.population or data.cohort_size})
    return with_items_file(ReadRequest(rows, data, template, files, strict=strict)), notices


def study_history(files: Files, data: Data, split: Split, template: Template) -> HistoryRequest:
    """Read a stored study's own file as a history, which supplies the past that a short new file lacks."""
    return as_history(study_rows(files, data, split, template, strict=False)[0])


def as_history(request: ReadRequest, ahead: Ahead | None = None) -> HistoryRequest:
    """Extend a request to a `HistoryRequest`. For a new file, `ahead` says which periods to decide."""
    return HistoryRequest(
        **vars(request),
        quantity=roles.followed_quantity(request.template),
        items_in_columns=layout_of(request.data).items_in_columns,
        ahead=ahead,
    )


def studied_tables(request: ReadRequest) -> Iterator[Table]:
    """Yield the tables that the study of a request for new rows learned from. Each is read only when it is reached."""
    data = request.data
    return (request.files.table(name, data) for name in (data.targets, data.features) if name)


def with_items_file(request: ReadRequest) -> ReadRequest:
    """Add the study's items file to a request, if it has one."""
    rows, data = request.rows, request.data
    if data.items is None:
        return request
    table = request.files.table(data.items, data)
    if key := tuple(filter(table.find, data.item)):
        return replace(request, items_file=ItemsFile(table, key, shared=True))
    names = key_names(rows, data.item) if data.item else wide_items(request.template, None)
    return replace(request, items_file=ItemsFile.naming(table, names))


def _joined(
    files: Files, data: Data, split: Split, template: Template, *, strict: bool
) -> tuple[Rows, Template]:
    """Return the rows of the features file joined with any targets file, and the template.

    A predicted parameter that names no column is bound to the targets file's unused columns.
    """
    features = files.table(data.features, data)
    if data.targets is None or data.targets == data.features:
        return Rows.of(features), template
    targets = files.table(data.targets, data)
    template = roles.bind_targets(template, data, split, features, targets)
    predicted = list(roles.outcome_columns(template))
    rows = join_targets(features, targets, data.instance, data.item, predicted)
    if strict and data.inputs is None:
        excluded = set(map(rows.find, data.exclude))
        check_same_names(features, targets, [one for one in predicted if rows.find(one) not in excluded])
    return rows, template
