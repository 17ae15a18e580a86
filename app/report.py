"""A stored study as the JSON that `dflboard run --json` prints and the Study page offers."""

import json
from typing import Any

from db.home import Home
from db.results import read_report


def study_report(home: Home, study_id: int) -> dict[str, Any]:
    return {"study": study_id} | read_report(home, study_id).to_dict()


def to_json(report: dict[str, Any]) -> str:
    """Write a report as strict JSON, in which a number that is not finite is null."""
    return json.dumps(json.loads(json.dumps(report), parse_constant=lambda _: None), indent=2)
