import json
import threading
from contextlib import closing
from urllib.parse import quote

import pandas as pd
import pytest

from app.api import calls
from app.cli import invoke
from db.home import open_home
from db.plans.names import adopt, get_plan
from tests.app.access.client import PASSWORD
from tests.db.plans import programmes
from tests.db.plans.programmes import POOL, TRIAL, people

TOKEN = "a-long-and-secret-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
WEEK = people(200, seed=4).assign(phone="007 12")
DECIDE, SCORE = "/api/plans/weekly%20calls/decide", "/api/plans/weekly%20calls/score"


@pytest.fixture
def home(tmp_path):
    with closing(open_home(tmp_path)) as opened:
        programmes.start(opened, TRIAL, people(600), POOL, name="weekly calls")
        yield opened


def post(client, path, body="", headers=BEARER):
    if isinstance(body, pd.DataFrame):
        body = body.to_csv(index=False)
    answer = client.ask(client.base_path + path, headers, "POST", body)
    return answer.status, json.loads(answer.text)


def test_it_answers_as_the_command_does(start, home, capfd, tmp_path):
    def command(*arguments):
        with pytest.raises(SystemExit, match="0"):
            invoke(
                [*arguments, "weekly calls", str(tmp_path / "week.csv"), "--json", "--home", str(tmp_path)]
            )
        return json.loads(capfd.readouterr().out)

    WEEK.to_csv(tmp_path / "week.csv", index=False)
    client = start(api_token=TOKEN, password=PASSWORD, base_path="/tools")
    printed = command(
        "decide", "--set", "k=60", "--holdout", "0.2", "--keep", "phone", "--keep", "age", "--explain"
    )
    assert sum(row["holdout"] for row in printed["decisions"]) == 12
    path = f"{DECIDE}?set=k=60&holdout=0.2&keep=phone&keep=age&explain"
    assert post(client, path, WEEK) == (200, printed)
    assert post(client, path, WEEK.to_json(orient="records")) == (200, printed)

    status, record = post(client, SCORE, WEEK[["id", "came"]].to_json(orient="records"))
    assert (status, record["instances"], record["effect"]["held_out"]) == (200, 1, 12)
    assert command("score") | {"warnings": []} == record | {"warnings": []}
    assert client.ask("/tools/", BEARER).status == 401  # the token opens no page


def test_another_list_is_a_conflict_until_it_is_to_replace_the_recorded_one(start, home):
    adopt(home, 2, name := "साप्ताहिक कॉल")
    client, plan = start(api_token=TOKEN), f"/api/plans/{quote(name)}"
    first = post(client, f"{plan}/decide?holdout=0.2&label=one", WEEK)[1]
    status, refusal = post(client, other := f"{plan}/decide?holdout=0.2&set=k=60", WEEK)
    assert (status, "replace=1" in refusal["error"]) == (409, True)
    assert post(client, f"{other}&replace=1", WEEK)[1]["warnings"][0]["code"] == "decided_again"

    assert len(json.loads(client.ask(f"{plan}/record", BEARER).text)["lists"]) == 2
    kept = json.loads(client.ask(f"{plan}/record?list=one&version=1", BEARER).text)["decisions"]
    assert [row["holdout"] for row in kept] == [row["holdout"] for row in first["decisions"]]
    assert client.ask(f"{plan}/record").status == 401


def test_every_request_without_the_token_is_refused(start):
    assert post(start(), DECIDE, WEEK)[0] == 404
    client = start(api_token=TOKEN, password=PASSWORD)
    for path in (DECIDE, SCORE, f"{DECIDE}?token={TOKEN}", "/api/plans/other"):
        for headers in ({}, client.log_in().token, {"Authorization": TOKEN}, {"Authorization": "Bearer "}):
            assert post(client, path, WEEK, headers)[0] == 401
    guesses = [TOKEN[:-1], TOKEN + "n", TOKEN.upper(), "tökén", PASSWORD, "sixth", TOKEN]
    statuses = [post(client, DECIDE, "", {"Authorization": f"Bearer {guess}"})[0] for guess in guesses]
    assert statuses == [401] * 5 + [429] * 2


def test_bad_input_is_explained_and_records_nothing(start, home, monkeypatch):
    client = start(api_token=TOKEN)
    for path, body, status, code, word in [
        (DECIDE, WEEK.drop(columns="age"), 422, "missing_column", "'age' in the request"),
        (DECIDE, "", 422, "no_data", "empty"),
        (DECIDE, WEEK.to_csv().replace("\n", ""), 422, "bad_request", "a single line"),
        (
            DECIDE,
            '--x\r\nContent-Disposition: form-data; name="f"\r\n\r\nid\n1\r\n--x--',
            422,
            "bad_request",
            "form",
        ),
        (DECIDE, '[{"id": 1', 422, "bad_request", "JSON at line 1"),
        (DECIDE, '{"id": 1}', 422, "bad_request", "a list of records"),
        (DECIDE, '[{"id": [1]}]', 422, "bad_request", "Record 1: 'id'"),
        (f"{DECIDE}?holdut=0.1", WEEK, 422, "unknown_name", "mean 'holdout'"),
        (f"{DECIDE}?holdout=much", WEEK, 422, "bad_option", "holdout"),
        (f"{DECIDE}?next=1", WEEK, 422, "not_applicable", "history"),
        (f"{DECIDE}?date=20250314", WEEK, 422, "not_applicable", "history"),
        (f"{DECIDE}?date=soon", WEEK, 422, "bad_option", "date"),
        (f"{DECIDE}?keep=fone", WEEK, 422, "missing_column", "mean 'phone'"),
        (SCORE, WEEK, 422, "wrong_state", "nothing to score"),
        ("/api/plans/other/decide", WEEK, 404, "not_found", "'other'"),
        ("/api/plans/weekly%20calls/remove", "", 404, "not_found", "addresses"),
    ]:
        answered, answer = post(client, path, body)
        assert (answered, answer["code"], word in answer["error"]) == (status, code, True), answer
    _, answer = post(client, DECIDE, WEEK.assign(age=["old", *WEEK["age"][1:]]))
    del answer["error"]
    assert answer == {
        "code": "bad_value",
        "file": "the request",
        "row": 2,
        "column": "age",
        "keys": ["categories"],
    }
    assert client.ask(DECIDE, BEARER).status == 405
    monkeypatch.setenv("DFLBOARD_MAX_UPLOAD_MB", "1")
    assert post(client, DECIDE, "", BEARER | {"Content-Length": str(2**21)})[0] == 413
    assert post(client, DECIDE, iter([b"a\n" * 2**19, b"a"]))[0] == 413
    assert get_plan(home, "weekly calls").instances == 0


def test_the_pages_answer_while_a_request_is_worked_on(start, monkeypatch):
    client, pages = start(api_token=TOKEN), []

    def slow(*arguments, **keywords):
        visitor = threading.Thread(target=lambda: pages.append(client.ask("/").text))
        visitor.start()
        visitor.join(10)
        return 200, {"pages": pages}

    monkeypatch.setattr(calls, "call", slow)
    assert post(client, DECIDE) == (200, {"pages": ["inside"]})


def test_a_quota_is_set_for_one_group_and_the_others_keep_theirs(home, tmp_path):
    def with_areas(table):
        return table.assign(area=pd.cut(table["age"], [0, 35, 50, 99], labels=["Rural", "town", "city"]))

    def served(change):
        query = [("set", "budget=40"), ("set", change), ("keep", "area")]
        body = with_areas(WEEK).to_csv(index=False).encode()
        status, answer = calls.call(tmp_path, "plan", "decide", query, body, is_json=False)
        if status != 200:
            return answer["error"]
        return pd.DataFrame(answer["decisions"]).groupby("area")["decision"].sum().to_dict()

    problem = {"template": "outreach", "benefits": "need", "budget": 10, "groups": "area"}
    programmes.start(home, problem | {"quotas": {"Rural": 0.2, "town": 0.2}}, with_areas(people(600)), POOL)
    assert served("quotas.rural=0.5") == {"Rural": 20, "town": 8, "city": 12}
    assert served("quotas.town=0") == {"Rural": 8, "town": 0, "city": 32}
    assert "quotas.GROUP=NUMBER" in served("quotas=0.5")
    assert "rurall" in served("quotas.rurall=0.5")
