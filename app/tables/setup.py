"""Describing a study's set-up in words, such as its inputs and how its data is split."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from app.text import counted, words
from core.data.arrangement import Arrangement
from core.problems.template import Template
from core.study.schema import Study
from core.tables.dialect import base_name
from db.studies import StoredStudy

_SPLITS = {"random": "at random", "ordered": "in order", "column": "by a column"}
_MOST_NAMES = 30


def overview(stored: StoredStudy) -> str:
    study = stored.study
    times = {1: "once", 2: "twice"}.get(len(study.seeds), f"{len(study.seeds):,} times")
    parts = (
        study.problem.title,
        f"{counted(len(study.methods), 'method')}, each trained {times}",
        f"{counted(stored.summary.instances.test, 'decision')} set aside for the test",
        stored.owner,
    )
    return " · ".join(filter(None, parts))


def data_facts(stored: StoredStudy) -> pd.DataFrame:
    study, summary = stored.study, stored.summary
    least, most = summary.items
    facts = {
        "Files": ", ".join(map(base_name, study.files())),
        "Rows": f"{summary.rows:,}: {Arrangement.of(study.data).summary}",
        "One decision per": summary.period or _written(study.data.instance),
        "Items are named by": _written(study.data.item),
        "Items per decision": f"{least:,}" if least == most else f"{least:,} to {most:,}",
        "Decisions": _parts(stored),
        "Kept together by": study.split.group,
        "Predicted from": inputs_in_words(list(summary.inputs), summary.past_of),
    }
    return pd.DataFrame([fact for fact in facts.items() if fact[1]], columns=["Data", ""])


def inputs_in_words(names: Sequence[str], built: Mapping[str, str]) -> str:
    """Return a phrase that lists the inputs. Those that are made from a history's earlier values are only counted.

    `built` maps each of those to the column that it is made from.
    """
    others = _written([name for name in names if name not in built])
    if not built:
        return others
    columns = _written(list(dict.fromkeys(built.values())))
    past = f"{counted(len(built), 'figure')} worked out from earlier values of {columns}"
    return f"{past}, such as recent values or averages" + (f". Also {others}" if others else "")


def _parts(stored: StoredStudy) -> str:
    """Say how many decisions are used for training, validation and the test."""
    summary, parts = stored.summary, stored.summary.instances
    learning = f"{parts.train:,} to train on, {parts.validation:,} to validate on"
    if summary.folds == 1:
        how = _SPLITS[stored.study.split.kind or "random"]
        return f"{parts.train + parts.validation + parts.test:,}, split {how}: {learning} and {parts.test:,} to test on"
    folds = f"{parts.test:,} are tested, in {summary.folds} blocks (folds) that take turns."
    tested = summary.last_fold_test
    total = parts.train + parts.validation + tested
    return f"{folds} The last turn divides {total:,} into {learning} and {tested:,} to test on"


def problem_facts(study: Study) -> pd.DataFrame:
    problem = study.problem
    given = study.with_files(base_name).problem.model_dump(mode="json", exclude_none=True) | study.sweep
    facts = [
        (
            field_title(study.problem, key) + (" (predicted)" if key in problem.predict else ""),
            _written(value),
        )
        for key, value in given.items()
        if key != "predict" and value is not False and value not in ([], {})
    ]
    return pd.DataFrame(facts, columns=["Problem", ""])


def setting_title(study: Study, setting: Mapping[str, float]) -> str:
    return ", ".join(f"{field_title(study.problem, key)}: {value:,.12g}" for key, value in setting.items())


def field_title(problem: Template, key: str) -> str:
    return type(problem).model_fields[key].title or words(key)


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{key}: {_written(held)}" for key, held in value.items() if held not in (None, [], {})
        )
    if isinstance(value, list | tuple):
        rest = f" and {len(value) - _MOST_NAMES:,} more" if len(value) > _MOST_NAMES else ""
        return ", ".join(map(_written, value[:_MOST_NAMES])) + rest
    return "yes" if value is True else f"{value:.6g}" if isinstance(value, float) else str(value)
