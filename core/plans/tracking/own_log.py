"""Retraining on a log that holds the plan's own lists, where the record knows each person's chance of a treatment."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.data.reading import as_history
from core.data.splits import LOG_FRACTIONS
from core.data.targets.logged import LoggedTrial
from core.data.targets.registry import targets_of
from core.errors import Location, Notice, counted
from core.history.log.outcomes import ListedRows
from core.plans.newer_data import RetrainingData
from core.plans.record import Record
from core.plans.tracking.own_lists import CHANCE, rewritten, with_trial
from core.rows.joining import join_targets
from core.rows.options import Split
from core.rows.request import ReadRequest
from core.rows.rows import Rows
from core.study.schema import Study
from core.tables import Files


def with_recorded_lots(study: Study, files: Files, records: Sequence[Record]) -> RetrainingData:
    """Return the data to retrain on, with a column of the chances that the plan's lots gave.

    From the plan's first list on, only a pilot's rows are learned from. A holdout gives no chance to anyone off the
    list, so every method would be tested on the plan's own choices. If there was a pilot and the older rows are no
    trial, those serve only as people's past.
    """
    name, trial = next(iter(targets_of(study.problem).items()))
    assert isinstance(trial, LoggedTrial)
    if study.split.fractions == LOG_FRACTIONS:  # the default depends on how many periods there are
        study = study.model_copy(update={"split": Split(group=study.split.group)})
    if not records:
        return RetrainingData(with_trial(study, name, trial.without_record()), files)
    data = study.data
    rows = Rows.of(features := files.table(data.features, data))
    if data.targets:
        targets = files.table(data.targets, data)
        rows = join_targets(features, targets, data.instance, data.item, trial.outcome_columns)
    request = as_history(ReadRequest(rows, data, study.problem, files))
    listed = ListedRows.since(request, min(record.line.time or 0 for record in records))

    recorded = pd.concat([pd.Series(one.all_chances * (one.by_lot is not None), one.keys) for one in records])
    chances = np.full(len(rows), np.nan)
    chances[listed.file_rows] = recorded[~recorded.index.duplicated()].reindex(listed.keys, fill_value=0.0)

    alone = trial.recorded_alone or (not trial.by_chance and any(one.by_lot is not None for one in records))
    study = with_trial(study, name, trial.model_copy(update={"recorded": CHANCE, "recorded_alone": alone}))
    drawn = int(((chances > 0) & (chances < 1)).sum())
    older = "no older row, since those were no trial" if alone else "the older rows"
    notice = Notice(
        "not_drawn",
        Location(rows.file()),
        f" has {counted(len(listed.keys), 'row')} since this plan's first list. ",
        f"It learns from the {drawn:,} that were in a pilot, and from {older}."
        if drawn
        else "It learns from the older rows alone, since only a pilot can show whether others would gain more.",
    )
    kept = np.ones(len(rows), bool)
    notices = [*files.notices(study.files(), data), notice]
    return RetrainingData(study, rewritten(study, files, rows, kept, {CHANCE: chances}), notices)
