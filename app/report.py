"""A stored study as the JSON that `dflboard run --json` prints and the Study page offers."""

import json
from dataclasses import asdict
from typing import Any

from core.evaluation.verdict import Verdict, verdicts
from db.home import Home
from db.results import result_records, verdict_entries
from db.studies import StoredStudy, get_study


def study_verdicts(home: Home, stored: StoredStudy) -> list[Verdict]:
    """One for each setting."""
    return verdicts(stored.study, verdict_entries(home, stored.id), stored.summary["sequential"])


def study_report(home: Home, study_id: int) -> dict[str, Any]:
    stored = get_study(home, study_id)
    return {
        "study": stored.id,
        "name": stored.study.name,
        "data": stored.summary,
        "warnings": [asdict(warning) for warning in stored.warnings],
        "results": result_records(home, study_id),
        "verdicts": [verdict.to_dict() for verdict in study_verdicts(home, stored)],
    }


def to_json(report: dict[str, Any]) -> str:
    """Strict JSON, in which a number that is not finite is null."""
    return json.dumps(json.loads(json.dumps(report), parse_constant=lambda _: None), indent=2)
