"""A study's results: as a report, as records, and as the entries of a verdict. Refits have none."""

from functools import partial
from typing import Any

import pandas as pd
from sqlalchemy import Select, select

from core.evaluation.contenders import Entry
from core.evaluation.report import Report
from core.evaluation.results import METRICS, Outcomes
from core.methods.names import shared_titles
from core.study.schema import Wording
from db.home import Home
from db.models import ResultRow, RunRow
from db.runs import read_diagnostics
from db.studies import get_study

_KEY_COLUMNS = (
    RunRow.id.label("run"),
    RunRow.label,
    RunRow.method,
    RunRow.predictor,
    RunRow.seed,
    RunRow.setting,
    ResultRow.scenarios,
    RunRow.status,
    RunRow.error,
)
KEYS = tuple(column.key for column in _KEY_COLUMNS)
_KEPT_EPOCH = RunRow.diagnostics["kept_epoch"].as_integer()  # with folds, the latest of theirs


def read_report(home: Home, study_id: int, wording: Wording | None = None) -> Report:
    """Return a stored study's report, with its averages and verdicts. `wording` replaces its units and period."""
    results, entries = result_records(home, study_id), verdict_entries(home, study_id)
    stored = get_study(home, study_id)  # read last, so that it has every method that the results have
    return Report.of(
        stored.study.model_copy(update={"brief": wording or stored.study.brief}),
        stored.summary,
        stored.warnings,
        results,
        entries,
        read_titles(home, study_id),
        partial(read_diagnostics, home),
    )


def read_titles(home: Home, study_id: int) -> dict[str, str]:
    """Return, by method label, the title that its finished runs gave their fit, such as the rule that `simple` chose.

    A method is left out if its runs have no title, or differ in it.
    """
    query = select(RunRow.label, RunRow.diagnostics["title"].as_string())
    with home.reading() as session:
        return shared_titles(
            session.execute(query.filter_by(study_id=study_id, refit_of=None, status="done"))
        )


def result_records(home: Home, study_id: int) -> list[dict[str, Any]]:
    """Return a dict for each run and number of scenarios, with `KEYS`, the metrics, `details` and `kept_epoch`.

    A run that is not done has one dict, with None for each metric. Refits are left out.
    """
    with home.reading() as session:
        rows = session.execute(
            _results_query(study_id, ResultRow.metrics, ResultRow.details, _KEPT_EPOCH)
        ).all()
    return [
        dict(zip(KEYS, described, strict=True))
        | {key: (metrics or {}).get(key) for key in METRICS}
        | {"details": details or {}, "kept_epoch": epoch}
        for *described, metrics, details, epoch in rows
    ]


def results_frame(home: Home, study_id: int) -> pd.DataFrame:
    """`result_records` as a frame. An absent metric is NaN. `setting` and `details` hold dicts."""
    frame = pd.DataFrame(result_records(home, study_id), columns=[*KEYS, *METRICS, "details"])
    return frame.astype(dict.fromkeys(METRICS, "float64") | {"scenarios": "Int64"})


def verdict_entries(home: Home, study_id: int) -> list[Entry]:
    """Return an entry for each run and number of scenarios, with its outcomes per test instance.

    A run that is not done has one entry, without outcomes. Refits are left out.
    """
    with home.reading() as session:
        return [
            Entry(
                run=row.run,
                label=row.label,
                seed=row.seed,
                setting=row.setting,
                scenarios=row.scenarios,
                status=row.status,
                validation_regret=(row.metrics or {}).get("validation_regret"),
                outcomes=Outcomes.from_bytes(row.outcomes) if row.outcomes else None,
            )
            for row in session.execute(_results_query(study_id, ResultRow.metrics, ResultRow.outcomes))
        ]


def read_outcomes(home: Home, run_id: int, scenarios: int | None = None) -> Outcomes | None:
    """Return a run's outcomes per test instance with this number of scenarios, or None if it has no such result."""
    with home.reading() as session:
        held = session.scalar(select(ResultRow.outcomes).filter_by(run_id=run_id, scenarios=scenarios))
    return Outcomes.from_bytes(held) if held else None


def _results_query(study_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*_KEY_COLUMNS, *columns)
        .select_from(RunRow)
        .outerjoin(ResultRow)
        .where(RunRow.study_id == study_id, RunRow.refit_of.is_(None))
        .order_by(RunRow.id, ResultRow.position)
    )
