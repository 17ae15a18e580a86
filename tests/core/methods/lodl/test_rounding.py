"""OpenBLAS rounds differently on different processors. A study's result must not depend on that."""

import json
import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from core.papers.lodl import PAPER
from core.runs.prepare import prepare
from core.runs.train import execute
from core.study.file import parse_study
from core.suites.members import members
from core.tables import Files


def qualities():
    """The decision quality of the families that are fitted by descent, on each domain of the talk."""
    found = {}
    for problem in ("advertising in the authors' set-up", "advertising", "portfolio"):
        member = next(one for one in members(PAPER.suite(True), Files()) if one.origin.problem == problem)
        tables = member.study.to_dict()
        methods = [
            method | {"samples": 200}
            for method in tables["methods"]
            if method["label"] in ("nn", "quadratic", "directed_quadratic")
        ]
        study = parse_study(tables | {"methods": methods})
        ready = prepare(study, member.files())
        for key in study.runs():
            found[f"{problem}, {key.label}"] = execute(ready, key).results[0].metrics["decision_quality"]
    return found


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the core types are those of x86")
def test_three_core_types_give_the_same_decision_quality():
    runs = [
        json.loads(
            subprocess.check_output([sys.executable, __file__], env=os.environ | {"OPENBLAS_CORETYPE": core})
        )
        for core in ("Haswell", "Sandybridge", "Nehalem")
    ]
    spreads = {cell: np.ptp([run[cell] for run in runs]) for cell in runs[0]}
    assert max(spreads.values()) <= 0.005, spreads


if __name__ == "__main__":
    print(json.dumps(qualities()))
