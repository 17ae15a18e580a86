from app.commands.tables import print_report
from app.report import study_report
from db.migrations.format3.results import _attempts
from db.results import read_report
from db.runs import read_diagnostics
from tests.core.studies import HISTORY, ORDERS, sales
from tests.db.plans.programmes import start


def test_the_report_says_what_auto_chose_and_still_ends_with_the_command(home, capsys):
    run = start(home, ORDERS, sales(), HISTORY, ["last", "auto"]).run
    note = read_diagnostics(home, [run.id])[run.id]["notes"][0]
    report = study_report(home, run.study_id)
    assert report["choices"] == [{"setting": {}, "label": "auto", "run": run.id, "note": note}]
    print_report(run.study_id, read_report(home, run.study_id))
    printed = capsys.readouterr().out
    assert f"Automatic choice (run {run.id}): {note}" in " ".join(printed.split())
    assert printed.splitlines()[-1].startswith("To decide with it")


def test_the_candidates_of_format_2_are_taken_out_of_its_sentences():
    note = "It chose a blend of trees (75%) and tall trees (25%). That had a regret of 1,000 on 9 past decisions."
    lines = ["1,200 for tall trees", "1,500 for trees", "2,000 for a line", "No result for a net, since x"]
    upgraded = _attempts([f"{note} Alone, the candidates had:", *lines])
    assert upgraded["notes"] == [note, lines[-1]]
    tried = [tuple(one.values()) for one in upgraded["tried"]]
    assert tried == [("tall trees", 200, 0.25), ("trees", 500, 0.75), ("a line", 1_000, 0)]
