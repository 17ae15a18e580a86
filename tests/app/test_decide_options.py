"""The options of a decision, as the command and the HTTP API take them."""

from app.answers import DecideOptions


def test_set_takes_the_answers_about_a_historys_file():
    options = DecideOptions(set=("partial=skip", "missing=zero", "underage=2"))
    assert options.arguments["changes"] == {"partial": "skip", "missing": "zero", "underage": 2}
