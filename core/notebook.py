"""A whole study in the calling process, with no database and no server."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from core.deciding import decide
from core.errors import InputError, Notice, listing
from core.evaluation.verdict import Entry, Verdict, verdicts
from core.prepared import Prepared, prepare
from core.running import RunOutput, execute
from core.study import RunKey
from core.study_file import load_study, parse_study
from core.tables import Files


@dataclass(frozen=True)
class Findings:
    results: pd.DataFrame  # a row per result: run, label, seed, the swept key, scenarios and every metric
    verdicts: list[Verdict]  # one per setting
    warnings: list[Notice]
    _prepared: Prepared
    _outputs: Mapping[int, RunOutput]

    def outcomes(self, run: int) -> pd.DataFrame:
        """A run's outcome on each test instance."""
        return pd.concat(
            [
                result.outcomes.frame().assign(scenarios=result.scenarios)
                for result in self._output(run).results
            ],
            ignore_index=True,
        )

    def decide(
        self,
        run: int,
        rows: pd.DataFrame,
        *,
        scenarios: int | None = None,
        next: int | None = None,
        **changes: Any,
    ) -> pd.DataFrame:
        """A run's decisions for new rows. Further keywords change known numbers, such as `k=150`."""
        study, files = self._prepared.study, self._prepared.dataset.files
        new = Files(contents={"rows": rows})
        options: dict[str, Any] = {"scenarios": scenarios, "changes": changes, "next_periods": next}
        decided = decide(study, files, self._output(run).policy, new, "rows", **options)
        for notice in decided.warnings:
            warnings.warn(notice.message, stacklevel=2)
        return decided.table

    def _output(self, run: int) -> RunOutput:
        if run not in self._outputs:
            raise InputError(f"There is no run {run}. The runs are {listing(self._outputs)}.")
        return self._outputs[run]


def run_study(study: Mapping[str, Any] | str | Path, **frames: pd.DataFrame) -> Findings:
    """Run a study file, or a dict with the same keys. A keyword's data frame stands for the file of that name.

    Frames named `features`, `targets` and `items` need no mention in the dict's `data`.
    """
    if isinstance(study, Mapping):
        named = {key: key for key in ("features", "targets", "items") if key in frames}
        parsed, folder = parse_study({**study, "data": named | dict(study.get("data", {}))}), Path.cwd()
    else:
        parsed, folder = load_study(Path(study))[0], Path(study).resolve().parent
    prepared = prepare(parsed, Files(folder, frames))
    keys: dict[int, RunKey] = dict(enumerate(prepared.study.runs(), start=1))
    outputs = {run: execute(prepared, key) for run, key in keys.items()}
    rows, entries = [], []
    for run, key in keys.items():
        for result in outputs[run].results:
            identity = {
                "run": run,
                "label": key.label,
                "seed": key.seed,
                **key.setting,
                "scenarios": result.scenarios,
            }
            rows.append(identity | result.metrics | result.details)
            validation = result.metrics["validation_regret"]
            entries.append(
                Entry(
                    run,
                    key.label,
                    key.seed,
                    key.setting,
                    result.scenarios,
                    "done",
                    validation,
                    result.outcomes,
                )
            )
    judged = verdicts(prepared.study, entries, prepared.summary["sequential"])
    return Findings(pd.DataFrame(rows), judged, prepared.warnings, prepared, outputs)
