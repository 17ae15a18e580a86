from app.commands.tables import print_report
from app.report import study_report
from db.results import read_report
from db.runs import read_diagnostics
from tests.core.studies import HISTORY, ORDERS, sales
from tests.db.plans.programmes import start


def test_the_report_says_what_auto_chose_and_still_ends_with_the_command(home, capsys):
    run = start(home, ORDERS, sales(), HISTORY, ["last", "auto"]).run
    note = read_diagnostics(home, [run.id])[run.id]["notes"][0].removesuffix(" Alone, the candidates had:")
    report = study_report(home, run.study_id)
    assert report["choices"] == [{"setting": {}, "label": "auto", "run": run.id, "note": note}]
    print_report(run.study_id, read_report(home, run.study_id))
    printed = capsys.readouterr().out
    assert f"auto (run {run.id}): {note}" in " ".join(printed.split())
    assert printed.splitlines()[-1].startswith("To decide with it")
