"""Retraining a treatment on the plan's own lists, where the record knows each person's chance of an offer."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats
from core.data.assignment import LEAST
from core.data.keys import WrittenKeys
from core.data.targets.arms import read_arms
from core.data.targets.registry import targets_of
from core.data.targets.trial import Trial
from core.errors import InputError, Location, Notice, counted
from core.plans import identity
from core.plans.newer_data import RetrainingData
from core.plans.record import Record
from core.problems.template import predicted_alternatives
from core.rows.encoding import Kind
from core.rows.joining import join_targets
from core.rows.options import Data
from core.rows.rows import Rows
from core.study.schema import Study
from core.tables import Files
from core.tables.provenance import with_source

CHANCE = "recorded chance of treatment"  # the column that is added, unless the study names one
# If more of those to whom a list gave no offer were treated, the file is about another occasion than that list.
MOST_STRAYS = 0.1


def with_recorded_chances(
    study: Study, files: Files, records: Sequence[Record], kinds: Mapping[str, Kind]
) -> RetrainingData:
    """Return the data to retrain on, with the recorded chance of treatment for the rows of the plan's own lists.

    Those rows then count as a trial. The ones whose treatment was not decided by lot are left out, with a warning.
    Rows that are on no list are kept.
    """
    name, trial = next(iter(targets_of(study.problem).items()))
    assert isinstance(trial, Trial)
    if trial.propensity == CHANCE:  # an earlier retraining added it
        study = with_trial(study, name, trial := trial.model_copy(update={"propensity": None}))
    data, offers = study.data, predicted_alternatives(study.problem)
    rows = Rows.of(features := files.table(data.features, data))
    if data.targets:
        targets = files.table(data.targets, data)
        rows = join_targets(features, targets, data.instance, data.item, trial.outcome_columns)
    treated = read_arms(rows, trial.treatment, trial.control, offers)[0] > 0
    chances = _recorded_chances(rows, data, treated, records, kinds)
    if (others := np.isnan(chances)).all():
        return RetrainingData(study, files)

    # A list gives each person one offer or none, and so cannot compare several. Nor can stated chances be mixed
    # with estimated ones.
    can_state = len(offers) <= 1 and not (trial.depends_on and others.any())
    drawn = can_state & (np.abs(chances - 0.5) <= 0.5 - LEAST + 1e-12)
    if not (kept := drawn | others).any():
        raise InputError(
            Location(rows.file()),
            " holds only people on this plan's lists, and they make no trial: that takes a single kind of offer "
            f"and a holdout of at least {LEAST}. Add the rows of a randomised trial.",
            code="too_little_data",
        )
    added = {}
    if drawn.any():
        chances[others] = _stated_chances(trial, rows.take(np.flatnonzero(others)), treated[others])
        column = trial.design_columns[0] if trial.design_columns else CHANCE
        added[column] = chances
        stated = {"propensity": column, "depends_on": (), "randomised": trial.randomised or not others.any()}
        study = with_trial(study, name, trial.model_copy(update=stated))
    notices = [*files.notices(study.files(), data), *_left_out(rows, kept)]
    return RetrainingData(
        study, rewritten(study, files, rows, kept, added), notices, float(drawn[kept].mean())
    )


def _recorded_chances(
    rows: Rows, data: Data, treated: Bools, records: Sequence[Record], kinds: Mapping[str, Kind]
) -> Floats:
    """(rows,) Each row's recorded chance of treatment, or NaN if it is on no list.

    If a person is on several lists, the latest with the same inputs counts. A list is ignored if over `MOST_STRAYS`
    of those whom it gave no offer were treated.
    """
    prints = identity.fingerprints(rows, kinds)
    keys = pd.Index(
        identity.row_keys(WrittenKeys(rows, data).of_all_rows(), prints, complete=bool(data.item))
    )
    chances, has_same_inputs = np.full(len(rows), np.nan), np.zeros(len(rows), bool)
    got_no_offer, source = np.zeros(len(rows), bool), np.zeros(len(rows), int)
    for number, record in enumerate(records):
        found = keys.get_indexer(pd.Index(record.keys))
        same = record.fingerprints == prints[found]
        taken = (found >= 0) & (same | ~has_same_inputs[found])
        own = found[taken]
        chances[own] = record.chances[taken]
        has_same_inputs[own], source[own] = same[taken], number
        got_no_offer[own] = ((record.decision == 0) | record.held_out)[taken]
    strays, without = (np.bincount(source, rows_of) for rows_of in (got_no_offer & treated, got_no_offer))
    return np.where((strays > MOST_STRAYS * without)[source], np.nan, chances)


def _stated_chances(trial: Trial, rows: Rows, treated: Bools) -> Floats | float:
    """Return the chance of treatment that the study states, as one number or (rows,), for rows on no list of the plan.

    If it states none, it is the share of them that was `treated`. With no rows it is NaN.
    """
    if not len(rows):
        return np.nan
    stated = next(iter(trial.propensity.values())) if isinstance(trial.propensity, dict) else trial.propensity
    if isinstance(stated, str):
        return rows.filled(stated, "the chance")
    return float(treated.mean()) if stated is None else stated


def with_trial(study: Study, name: str, trial: Trial) -> Study:
    problem = study.problem.changed({name: trial.model_dump(mode="json", exclude_none=True)})
    return study.model_copy(update={"problem": problem})


def rewritten(study: Study, files: Files, rows: Rows, kept: Bools, added: Mapping[str, Floats]) -> Files:
    """The study's files with only the `kept` of its joined rows, and with columns `added` to the features."""
    contents = {name: files.read(name) for name in study.files()}
    for name in filter(None, (study.data.features, study.data.targets)):
        table = files.table(name, study.data)
        index = next(view.index for view in rows.views.values() if view.table is table)[kept]
        frame = pd.read_parquet(io.BytesIO(contents[name])).iloc[index].reset_index(drop=True)
        frame = frame.drop(columns=[found for found in map(table.find, added) if found])
        if name == study.data.features:
            frame = frame.assign(**{column: values[kept] for column, values in added.items()})
        contents[name] = with_source(frame, table, index).to_parquet()
    return Files(contents=contents)


def _left_out(rows: Rows, kept: Bools) -> list[Notice]:
    if kept.all():
        return []
    message = (
        f"{rows.file()} has {counted(int((~kept).sum()), 'row')} from this plan's lists that make no trial, such as "
        f"row {rows.line(kept.argmin())}: the plan, and no lot, chose what they got. They are left out."
    )
    return [Notice("not_drawn", message)]
