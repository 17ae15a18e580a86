import io
import time

import openpyxl
import pandas as pd
import pytest

from app.answers import decide_with_run
from app.awaiting import is_awaited
from app.launching import launch
from core.decisions.request import DecisionRequest
from core.examples import outreach
from core.study.file import parse_study
from core.tables import Files
from core.tables.writing import to_csv
from db.locks import locked
from db.plans.names import list_plans
from db.runs import list_runs
from db.submitting import queue_refit
from tests.app.pages.driving import click, downloaded, enter, errors, run, tables, upload, visit, widget
from tests.app.pages.test_brief import orders
from tests.core.test_reasons import people
from tests.db.cases import drain, offers, submit_offers


def test_the_list_keeps_the_users_own_column_names_and_may_be_empty(home):
    study = submit_offers(home, ["pfl"])
    drain(home)
    app = upload(visit("decide", run=list_runs(home, study)[0].id), "New rows", "new.csv", offers())
    assert list(app.dataframe[0].value) == [
        *("Rank", "week", "offer", "Decision", "Forecast", "Low", "High", "From the cut"),
        *("Reason 1", "Reason 2", "Reason 3", "reach", "price", "profit"),
    ]
    assert enter(app.number_input, "How many to choose", 0.0).dataframe[0].value.empty
    assert errors(enter(app.number_input, "How many to choose", -1.0))[0].startswith("How many to choose: ")


def test_a_damaged_policy_is_named(home):
    submit_offers(home)
    drain(home)
    home.store.policy(1, 1).write_bytes(b"")
    (message,) = errors(upload(visit("decide", run=1), "New rows", "new.csv", offers()))
    assert "policy of run 1 is damaged" in message


def test_a_damaged_upload_is_named(home):
    submit_offers(home)
    drain(home)
    next(home.store.uploads.glob("*/*")).write_text(offers().head(50).to_csv(index=False))
    (message,) = errors(visit("decide", run=1).toggle[0].set_value(True).run())
    assert "is damaged. To repair it" in message


def choices(home):
    study = submit_offers(home, ["pfl"])
    drain(home)
    app = visit("decide", run=list_runs(home, study)[0].id)
    assert widget(app.selectbox, "Method").options == ["Most accurate forecast (PFL)"]
    return upload(app, "New rows", "new.csv", offers())


def amounts(home):
    return visit("decide", run=list_runs(home, orders(home).stored.id)[1].id)


@pytest.mark.parametrize("opened", [choices, amounts])
def test_another_library_reads_the_pages_table_from_the_excel_download(home, opened):
    app = opened(home)
    header, *rows = openpyxl.load_workbook(io.BytesIO(downloaded(app, "Excel"))).active.values
    on_page = app.dataframe[0].value.reset_index(drop=True)
    assert len(on_page) in (2 * 60, 3)  # two offers a week, or three products
    in_file = pd.DataFrame(rows, columns=header)[on_page.columns]
    numbers = [name for name in ("week", "reach", "price", "profit") if name in on_page]
    assert all(in_file[name].dtype.kind in "if" for name in numbers)
    on_page = on_page.astype(dict.fromkeys(numbers, float))
    pd.testing.assert_frame_equal(in_file, on_page, check_dtype=False, check_exact=False, atol=5e-3)


def test_a_call_list_without_ids_keeps_phones_and_row_numbers_and_can_be_changed(home):
    problem = {"template": "outreach", "benefits": "benefit", "costs": 1, "budget": 4, "groups": "Region"}
    data = {"features": "people.csv", "cohort_size": 40, "inputs": ["Age"]}
    study = parse_study({"seeds": 1, "data": data, "problem": problem, "methods": ["pfl"]})
    launch(home, study, Files(contents={"people.csv": people(400).to_csv(index=False).encode()}))
    drain(home)
    new = (
        "Phone,Age,Region,Note\n0044 1,30,South,\n\n+44 7700 900123,80,North,=1+1\n007,60,North,1.50\n"
        "+447700900124,70,North,NA\n"
    )
    app = upload(visit("decide", run=1), "New rows", "new.csv", new.encode())
    enter(app.number_input, "Budget, for the whole file", 2.0)

    def listed(*columns):
        saved = pd.read_csv(io.BytesIO(downloaded(app, "CSV")), dtype=str, keep_default_na=False)
        return saved[list(columns)].to_numpy().tolist()

    assert listed("Row", "Phone", "Note") == [["4", "+44 7700 900123", "'=1+1"], ["6", "+447700900124", "NA"]]
    header, first, _ = openpyxl.load_workbook(io.BytesIO(downloaded(app, "Excel"))).active.values
    assert [first[header.index(name)] for name in ("Phone", "Age")] == ["+44 7700 900123", 80]
    assert widget(app.multiselect, "Leave out").options[0] == "Row 4 · +44 7700 900123"
    enter(app.multiselect, "Leave out", ["2"])
    assert listed("Rank", "Row", "Phone", "Note") == [
        ["1", "6", "+447700900124", "NA"],
        ["2", "5", "007", "1.50"],
    ]
    enter(app.multiselect, "Least shares", ["South"])
    enter(app.number_input, "South", 0.5)
    assert listed("Phone") == [["+447700900124"], ["0044 1"]]


def test_the_study_page_draws_the_inputs_of_a_method_that_has_some(home):
    study = submit_offers(home, [{"name": "rule", "column": "reach"}, "pfl"])
    drain(home)
    table = pd.read_csv(io.BytesIO(downloaded(visit("study", id=study, view="Inputs", method="pfl"), "CSV")))
    assert set(table["input"]) == {"reach", "price"}
    rule = visit("study", id=study, view="Inputs", method="rule")
    assert any("does not predict from the inputs" in caption.value for caption in rule.caption)


def test_make_decisions_remembers_a_refit(home):
    study = submit_offers(home, ["pfl", {"name": "rule", "column": "reach"}])
    drain(home)
    refit = queue_refit(home, 1)
    drain(home)
    assert click(visit("study", id=study), "Make decisions").query_params["run"] == str(refit)


def test_deciding_waits_for_a_model_of_all_the_rows_and_the_studys_figures_stay(home):
    study = submit_offers(home, ["pfl"])
    drain(home)
    tested = [table.to_dict() for table in tables(visit("study", id=study))]
    with locked(home.folder / "supervisor.lock"):
        app = upload(visit("decide", run=1), "New rows", "new.csv", offers())
    assert not app.dataframe
    drain(home)
    _, refit = list_runs(home, study, refits=True)
    printed = decide_with_run(home, refit.id, DecisionRequest(files=new_file(offers()), file="new.csv"))
    assert downloaded(run(app), "For scripts").decode() == to_csv(printed.table)
    assert tested
    assert [table.to_dict() for table in tables(visit("study", id=study))] == tested


def test_a_plan_that_is_put_into_use_moves_to_a_model_of_all_the_rows(home):
    study = submit_offers(home, ["pfl"])
    drain(home)
    click(visit("decide", run=1), "Put into use")
    drain(home)
    _, refit = list_runs(home, study, refits=True)
    while is_awaited(home, refit.id):
        time.sleep(0.05)
    assert [plan.run.id for plan in list_plans(home)] == [refit.id]


def new_file(rows):
    return Files(contents={"new.csv": rows.to_csv(index=False).encode()})


@pytest.mark.slow
def test_an_example_offers_its_sample_rows(home):
    study = parse_study(dict(outreach.EXAMPLE.study) | {"seeds": 1, "methods": ["pfl"]})
    launch(home, study, Files(contents={"trial.csv": outreach.trial(1_500).to_csv(index=False).encode()}))
    drain(home)
    listed = (
        enter(visit("decide", run=1).toggle, "Try it on the example's sample rows", True).dataframe[0].value
    )
    assert list(listed)[:5] == ["Rank", "mother", "name", "phone", "Decision"]


def test_predictions_that_were_made_elsewhere_are_asked_for(home):
    submit_offers(home, [{"name": "external", "predictions": "offers.csv"}])
    drain(home)
    new = offers().tail(5).assign(week=60)
    app = upload(visit("decide", run=1), "New rows", "new.csv", new.drop(columns="profit"))
    assert (errors(app), len(app.dataframe)) == ([], 0)
    for profits, best in ([9, 1, 1, 8, 1], [0, 3]), ([1, 9, 8, 1, 1], [1, 2]):
        app = upload(app, "Your predictions for these rows", "new.csv", new.assign(profit=profits))
        assert list(map(int, app.dataframe[0].value["offer"])) == best
