"""Whether a retrained run may replace the one in use. Each objection is a sentence that says why not."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Bools, owners
from core.data.dataset import Dataset
from core.data.parts import Part
from core.data.task import DivergenceError
from core.errors import InputError, counted
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.formats import number
from core.evaluation.interval import Groups, Interval, paired_interval
from core.evaluation.results import ROUNDING
from core.evaluation.scoring.scoring import Judgement
from core.plans import identity
from core.runs.grouping import Grouping
from core.runs.prepare import PreparedStudy, prepare
from core.runs.score import PolicyDecider
from core.runs.trained import TrainedRun
from core.study.schema import Study

MOST_CHOSEN = 0.9  # a file with a greater share of people whom the plan chose says too little of the others
# A run that is behind by less than this share of its rival's regret still takes over. It is tested without the
# newest rows, which it learns from afterwards.
TOLERANCE = 0.1
LARGEST_TEST = 1 / 3  # of the instances


@dataclass(frozen=True)
class StudiedRun:
    """A run as its study tested it, before any refit on all the rows."""

    prepared: PreparedStudy
    trained: TrainedRun


def with_enough_to_test(new: PreparedStudy) -> PreparedStudy:
    """Enlarge the study's test part if it is too small for a verdict and the data can spare that.

    Nothing is lost, since the refit learns from that part too.
    """
    split, fold = new.study.split, new.folds[-1]
    share = (FEWEST_INSTANCES + 0.49) / len(fold.whole)
    if split.kind not in ("random", "ordered") or len(fold.test) >= FEWEST_INSTANCES or share > LARGEST_TEST:
        return new
    train, validation, _ = split.fractions
    left = (1 - share) / (train + validation)
    split = split.model_copy(update={"fractions": (train * left, validation * left, share)})
    return prepare(new.study.model_copy(update={"split": split}), new.dataset.files)


def objection_to_data(new: PreparedStudy, current: Dataset | None, chosen_share: float) -> str | None:
    """Return why a run that is retrained on this data must not take over, or None if the data will do.

    The data may be older than `current`, which the run in use was trained on, or have too few test instances. Or
    too many of its rows, `chosen_share`, may be people whom the plan itself chose.
    """
    file = new.dataset.layout.rows.file()
    if current and (reason := _why_older(new.dataset, current)):
        return f"{file} is older than the data that the plan was trained on: {reason}."
    if chosen_share > MOST_CHOSEN:
        return (
            f"{file} is too little to test on: it holds hardly anyone but the people whom the plan chose, and so "
            "cannot show who else should be. Add the rows of the original trial."
        )
    tested = sum(len(fold.test) for fold in new.folds)
    if max(tested, _groups_in(new, new.folds[-1].test)) < FEWEST_INSTANCES:
        return (
            f"{file} is too little to test on: its test part has {counted(tested, 'decision')}, and it takes "
            f"{FEWEST_INSTANCES}. Give all the rows, old and new."
        )
    return None


def objection_to_results(
    new: StudiedRun, baseline: TrainedRun | None, current: StudiedRun | None
) -> str | None:
    """Return a sentence if the retrained run is proven worse than its rival, and else None.

    The rival is the run in use, or the baseline if that comparison is unclear or impossible. A loss of under
    `TOLERANCE` of the rival's regret does not count.
    """
    prepared, study = new.prepared, new.prepared.study
    lead = None
    if current and _can_read(current.trained, new.trained):
        unseen = _unseen_test_part(prepared, current.prepared)
        lead = _compared(new, current.trained, current.prepared.study, unseen)
    rival, found = "the run in use", lead
    if baseline and not (lead and lead.outcome != "unclear"):
        rival, found = (
            f"the baseline “{baseline.key.label}”",
            _compared(new, baseline, study, prepared.folds[-1].test),
        )
    if found is None or found.outcome != "worse":
        return None
    return (
        f"It decides worse than {rival} on the test part of {prepared.dataset.layout.rows.file()}: by "
        f"{number(found.difference)} per decision, and very likely by at least {number(found.low)}."
    )


def _why_older(new: Dataset, current: Dataset) -> str | None:
    ours, theirs = new.layout, current.layout
    if ours.times is not None and theirs.times is not None:
        ends = [one.names[np.argmax(times)] for one, times in ((ours, ours.times), (theirs, theirs.times))]
        return (
            "it ends at '{}', and that at '{}'".format(*ends)
            if ours.times.max() < theirs.times.max()
            else None
        )
    lacking = len(theirs.rows) - len(ours.rows)
    if new.keys.complete and lacking > 0 and np.isin(_row_hashes(new), _row_hashes(current)).all():
        return f"it has no new row, and lacks {lacking:,}"
    return None


def _row_hashes(dataset: Dataset) -> np.ndarray:
    """(rows,) A hash of each row's keys, inputs and outcomes."""
    layout = dataset.layout
    columns = [
        dataset.keys.of_rows(np.arange(len(layout.rows))),
        identity.fingerprints(layout.rows, dataset.kinds),
    ]
    columns += [layout.rows.numbers(name) for _, one in dataset.targets for name in one.observed_columns]
    return pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns))), index=False).to_numpy()


def _can_read(current: TrainedRun, new: TrainedRun) -> bool:
    """Whether the run in use can decide on the retrained run's data: all its inputs are there, and the same items."""
    has_inputs = current.encoder.scales.keys() <= new.encoder.scales.keys()
    has_inputs &= current.encoder.levels.keys() <= new.encoder.levels.keys()
    return has_inputs and list(current.items) == list(new.items)


def _unseen_test_part(new: PreparedStudy, current: PreparedStudy) -> Part:
    """The new test part, without what the run in use has learned from, since that would flatter it."""
    layout, earlier, fold = new.dataset.layout, current.dataset.layout, current.folds[-1]
    learned, units = np.append(fold.train.rows, fold.validation.rows), owners(layout.offsets)
    if layout.times is not None and earlier.times is not None:
        seen: Bools = np.isin(layout.times, earlier.times[owners(earlier.offsets)[learned]])[units]
    else:
        seen = np.isin(_row_hashes(new.dataset), _row_hashes(current.dataset)[learned])
    unseen = np.setdiff1d(units[new.folds[-1].test.rows], units[seen])
    return layout.part(unseen, "test", np.random.default_rng(0))


def _compared(new: StudiedRun, rival: TrainedRun, rivals_study: Study, part: Part) -> Interval | None:
    """Return the interval of the new run's regret minus its rival's, on the instances of `part`.

    It is None if those are too few, if the rival cannot decide on them, or if the new run loses by under
    `TOLERANCE` of the rival's regret.
    """
    prepared = new.prepared
    if max(len(part), _groups_in(prepared, part)) < FEWEST_INSTANCES:
        return None
    (task,) = prepared.stage(new.trained.key.setting, prepared.folds[-1]).tasks(part, inputs=False)

    def judged(trained: TrainedRun, study: Study) -> Judgement:
        instances = replace(task.instances, features=prepared.dataset.features(part, trained.encoder))
        decider = PolicyDecider(trained.policy(study), trained.scenarios)
        return prepared.scoring.judge(replace(task, instances=instances), decider)

    try:
        rivals = judged(rival, rivals_study)
    except (InputError, DivergenceError):
        return None  # a rival that cannot decide on the new data is no reason to keep it
    own, groups = judged(new.trained, prepared.study), None
    if prepared.groups is not None:
        grouping = Grouping.of(part, prepared.groups)
        groups = Groups(
            grouping.parts(task, own.decisions) - grouping.parts(task, rivals.decisions), grouping.sizes
        )
    ours, theirs = (task.shortfall(one.outcome.objective) for one in (own, rivals))
    negligible = ROUNDING * np.abs(task.best).mean()
    found = paired_interval((ours - theirs)[None], 1, prepared.summary.sequential, negligible, groups=groups)
    is_slight = prepared.scoring.has_regret and 0 < found.difference < TOLERANCE * theirs.mean()
    return None if is_slight else found


def _groups_in(prepared: PreparedStudy, tested: Part) -> int:
    """Count the independent groups, such as people, among some tested rows. It is 0 if the study has no groups."""
    return 0 if prepared.groups is None else len(np.unique(prepared.groups[tested.rows]))
