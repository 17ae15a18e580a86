"""Graphs as people write them down, from the file to the decision."""

import numpy as np
import pandas as pd

from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.runs.prepare import prepare
from core.runs.train import execute
from core.study.file import parse_study
from core.tables import Files

SIGNAL = np.linspace(0, 1, 30)


def decisions(table, new, problem, **data):
    study = parse_study(
        {"seeds": 1, "data": {"features": "past.csv", **data}, "problem": problem, "methods": ["pfl"]}
    )
    files = Files(contents={"past.csv": table.to_csv(index=False).encode()})
    ready = prepare(study, files)
    policy = execute(ready, next(iter(study.runs())), lambda step: None).policy
    request = DecisionRequest(files=Files(contents={"new.csv": new.encode()}), file="new.csv")
    decided = decide(ready.study, files, policy, request).table
    return decided.loc[decided["decision"] == 1, ["instance", "item"]].to_numpy().tolist()


def test_a_route_in_the_wide_layout_avoids_the_ford_when_it_rains():
    table = pd.DataFrame({"rain": SIGNAL, "ford": 1 + 4 * SIGNAL, "hill": 1.0, "bridge": 2.0})
    graph = {"tails": [0, 0, 1], "heads": [2, 1, 2], "source": 0, "sink": 2}
    problem = {"template": "shortest_path", "costs": ["ford", "hill", "bridge"], **graph}
    assert decisions(table, "rain\n0.1\n0.9\n", problem) == [["1", "ford"], ["2", "hill"], ["2", "bridge"]]


def test_new_people_are_matched_and_an_ineligible_pair_is_left_out():
    skill = np.random.default_rng(0).random(120)
    pairs = {"who": list("aabb") * 30, "job": list("xyxy") * 30, "pair": list("1234") * 30}
    table = pd.DataFrame(
        {"day": np.arange(30).repeat(4), **pairs, "able": 1, "skill": skill, "worth": 2 * skill}
    )
    problem = {
        "template": "assignment",
        "benefits": "worth",
        "agents": "who",
        "tasks": "job",
        "eligible": "able",
    }
    new = "day,pair,who,job,able,skill\n40,cx,Cy,x,0,0.9\n40,cy,Cy,y,1,0.3\n40,dx,Di,x,1,0.4\n40,dy,Di,y,1,0.6\n"
    chosen = decisions(table, new, problem, instance="day", item="pair", inputs=["skill"])
    assert chosen == [["40", "cy"], ["40", "dx"]]


def test_a_round_trip_turns_with_the_wind():
    table = pd.DataFrame({"wind": SIGNAL} | dict.fromkeys(("ab", "bc", "ca"), 1 + SIGNAL))
    table[["ba", "cb", "ac"]] = 1.5
    graph = {"tails": [0, 1, 2, 1, 2, 0], "heads": [1, 2, 0, 0, 1, 2], "directed": True}
    problem = {"template": "tour", "costs": list(table)[1:], **graph}
    chosen = decisions(table, "wind\n0.1\n0.9\n", problem)
    assert [edge for _, edge in chosen] == ["ab", "bc", "ca", "ba", "cb", "ac"]
