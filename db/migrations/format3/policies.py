"""Each policy file gets its format number, and a rule's policy says which offers it gives.

The files lie outside the database's transaction. So each is replaced in one step, and only gains entries: after an
interrupted upgrade, the earlier release still reads them and the next upgrade still succeeds.
"""

import os
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from db.migrations.format3.storage import Archive


def upgrade(connection: sa.Connection, home: Path) -> None:
    runs = connection.execute(sa.text("SELECT id, study_id, method FROM runs WHERE status = 'done'")).all()
    for run_id, study_id, method in runs:
        path = home / "policies" / str(study_id) / f"{run_id}.npz"
        if path.is_file() and (policy := Archive.read(path.read_bytes())):
            policy.description["format"] = 3
            if method == "rule":  # one that names no offer gives them all
                policy.arrays.setdefault("policy.offered", np.ones(len(policy.arrays["policy.blank"])))
            _replace(path, policy.to_bytes())


def _replace(path: Path, content: bytes) -> None:
    with (unfinished := path.with_name(".upgrade.partial")).open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)
