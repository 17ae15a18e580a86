"""The way into the history stage."""

from core.history.log.table import build_log
from core.history.request import HistoryRequest
from core.history.table.build import build_table
from core.history.table.table import HistoryTable


def history_table(request: HistoryRequest) -> HistoryTable:
    """Turn dated rows into a long table with built inputs: as a log if they have a treatment, and else as series."""
    treatment = request.quantity.treatment
    return build_log(request, treatment) if treatment else build_table(request)
