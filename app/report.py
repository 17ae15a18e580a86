"""A stored study as the JSON that `dflboard run --json` prints and the Study page offers."""

import json
from dataclasses import asdict
from typing import Any

import pandas as pd

from core.evaluation.metrics import BY_KEY, quality_metrics
from core.evaluation.summary import over_seeds
from core.evaluation.table import latex_by_label
from core.evaluation.verdict import verdicts
from db.home import Home
from db.results import result_records, verdict_entries
from db.runs import read_diagnostics
from db.studies import get_study


def study_report(home: Home, study_id: int) -> dict[str, Any]:
    stored = get_study(home, study_id)
    results, entries = result_records(home, study_id), verdict_entries(home, study_id)
    headline = quality_metrics(entries, stored.summary["trial"])[0].key
    judged = [one.to_dict() for one in verdicts(stored.study, entries, stored.summary)]
    return {
        "study": stored.id,
        "name": stored.study.name,
        "data": stored.summary,
        "warnings": [asdict(warning) for warning in stored.warnings],
        "results": results,
        "verdicts": judged,
        "headline": headline,
        "summary": over_seeds(pd.DataFrame(results), headline).to_dict("records"),
        "choices": [choice for verdict in judged for choice in _choices(home, results, verdict)],
    }


def _choices(home: Home, results: list[dict[str, Any]], verdict: dict[str, Any]) -> list[dict[str, Any]]:
    """The first note of each method that left any: of the run to decide with, or else of its first seed."""
    done = [one for one in results if one["status"] == "done" and one["setting"] == verdict["setting"]]
    offered = (verdict["decide_with"] or {}).get("run")
    runs = dict.fromkeys((one["label"] for one in done), 0)
    runs |= {
        one["label"]: one["run"]
        for one in sorted(done, key=lambda one: (one["run"] == offered, -one["seed"]))
    }
    diagnostics = read_diagnostics(home, list(runs.values()))
    return [
        {"setting": verdict["setting"], "label": label, "run": run, "note": _standing_alone(notes[0])}
        for label, run in runs.items()
        if (notes := diagnostics[run].get("notes"))
    ]


def _standing_alone(note: str) -> str:
    """A first note may end in a lead-in to the others, which only the Study page lists."""
    start, stop, _ = note.rpartition(". ")
    return f"{start}." if stop and note.endswith(":") else note


def to_json(report: dict[str, Any]) -> str:
    """Strict JSON, in which a number that is not finite is null."""
    return json.dumps(json.loads(json.dumps(report), parse_constant=lambda _: None), indent=2)


def to_latex(report: dict[str, Any]) -> str:
    return latex_by_label(pd.DataFrame(report["results"]), BY_KEY[report["headline"]])
