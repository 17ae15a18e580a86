"""The files that the Study page offers."""

import io
import zipfile

import pandas as pd

from app.text import setting_name
from core.tables.writing import to_csv
from db.home import Home
from db.results import results_frame, verdict_entries
from db.studies import StoredStudy, export_study


def study_archive(stored: StoredStudy) -> bytes:
    """Return a ZIP of the study file and its data, which `dflboard run` accepts once it is unpacked."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in export_study(stored).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def results_csv(home: Home, study_id: int) -> str:
    """Return CSV text with a row per run and number of scenarios: every metric, and the problem's own figures."""
    results = results_frame(home, study_id)
    details = pd.DataFrame(list(results.pop("details")), index=results.index)
    return to_csv(pd.concat([results.assign(setting=results["setting"].map(setting_name)), details], axis=1))


def outcomes_csv(home: Home, study_id: int) -> str:
    """Return CSV text of how each test decision turned out, with a row per run, number of scenarios and instance."""
    keys = ["run", "label", "seed", "setting", "scenarios"]
    frames = [
        entry.outcomes.frame().assign(
            **{key: getattr(entry, key) for key in keys} | {"setting": setting_name(entry.setting)}
        )
        for entry in verdict_entries(home, study_id)
        if entry.outcomes is not None
    ]
    frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=keys)
    return to_csv(frame[[*keys, *frame.columns.drop(keys)]].astype({"scenarios": "Int64"}))
