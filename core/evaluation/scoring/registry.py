from core.evaluation.scoring.scoring import Scoring
from core.options.registry import Registry
from core.study.schema import Study

# From the general to the particular.
SCORINGS: Registry[type[Scoring]] = Registry(
    {
        "observed": "core.evaluation.scoring.observed:ObservedTruth",
        "trial": "core.evaluation.scoring.trial:TrialScores",
        "log": "core.evaluation.scoring.logged:LoggedScores",
        "replayed": "core.evaluation.scoring.replayed:ReplayedStock",
    }
)


def scoring_of(study: Study) -> Scoring:
    """Return the way in which a study's decisions are scored: the last of `SCORINGS` that applies to it."""
    return [scoring for kind in SCORINGS.values() if (scoring := kind.of(study))][-1]
