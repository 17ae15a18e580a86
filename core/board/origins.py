"""Placing studies that belong to no suite on a board."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

from core.board.board import differing
from core.board.measurement import Origin
from core.study.schema import Study


def origins(studies: Mapping[int, Study], known: Mapping[int, Origin]) -> dict[int, Origin]:
    """Return the origin of each stored study, by its id. `known` has those that a suite gave.

    Any other study is a problem of its own, whose setting is what tells it from the others of its template.
    """
    options = {number: _options(study) for number, study in studies.items() if number not in known}
    found = {}
    for number, study in studies.items():
        if number in known:
            found[number] = known[number]
            continue
        alike = (options[other] for other in options if studies[other].problem.name == study.problem.name)
        setting = {key: options[number][key] for key in differing(alike) if key in options[number]}
        sample = sample_of(study)
        found[number] = Origin(study.name, setting, sample, f"{study.problem.name} {sample}")
    # A user's own file is named by its hash. An edited copy of it is no new draw.
    return _told_apart(found, {one for one in known if known[one].sample != sample_of(studies[one])})


def sample_of(stored: Study) -> str:
    """Name a stored study's data by the hash of the file that has its true values."""
    return (stored.data.targets or stored.data.features).partition("/")[0]


def _options(study: Study) -> dict[str, Any]:
    """Return the options of a study that are one number, by their keys, without those that it sweeps."""
    tables = study.to_dict()
    given = tables["problem"] | tables["data"] | tables["data"].get("history", {}) | {"tune": study.tune}
    return {
        key: value for key, value in given.items() if type(value) in (int, float) and key not in study.sweep
    }


def _told_apart(found: Mapping[int, Origin], drawn: Set[int]) -> dict[int, Origin]:
    """Add the study's id to the problem's name wherever two studies would share a cell, unless they are two draws.

    Such studies are versions of one another, so together they count as one data set.
    """
    by_place = defaultdict(list)
    for number, one in found.items():
        by_place[repr((one.problem, sorted(one.setting.items()), number in drawn and one.sample))].append(
            number
        )
    return dict(found) | {
        number: replace(
            found[number],
            problem=f"{found[number].problem} (study {number})",
            sample=found[versions[0]].sample,
        )
        for versions in by_place.values()
        if len(versions) > 1
        for number in versions
    }
