"""From a time series, a till's export or a column per day to the next decisions, on the pages."""

from datetime import date

from db.runs import list_runs
from db.studies import list_studies
from tests.app.pages.driving import click, enter, launched, run, shown, visit, widget
from tests.app.pages.test_new import choose, with_costs, with_data
from tests.app.test_guessing import receipts
from tests.core.history.test_horizon import prices
from tests.core.studies import sales
from tests.db.cases import drain


def test_a_time_series_is_asked_for_its_zone_and_decided_for_any_date(home):
    app = with_data(prices(), "prices.csv")
    assert "Is a whole day decided at once?" in app.radio[0].label
    assert any("2024-10-27 02:00 comes twice" in shown(caption.value) for caption in app.caption)
    (zone,) = [box for box in app.selectbox if "clock change" in box.label]
    app = enter(
        enter(run(zone.set_value("Europe/Berlin")).number_input, "Power", 1.0).number_input, "Energy", 2.0
    )
    study = launched(choose(app, "last"), home)
    assert (study.problem.name, study.data.history.horizon, study.data.history.timezone) == (
        "battery",
        "day",
        "Europe/Berlin",
    )

    drain(home)
    app = visit("decide", run=list_runs(home, list_studies(home)[0].id)[0].id)
    assert shown(widget(app.metric, "For").value) == "Sunday 10 Nov 2024"
    assert "Sunday 10 Nov 2024 is in the past" in app.info[0].value
    app = enter(app.date_input, "Another date", date(2024, 10, 27))
    assert (shown(widget(app.metric, "For").value), len(app.dataframe[0].value)) == ("Sunday 27 Oct 2024", 25)
    assert not enter(app.date_input, "Another date", date.today()).info


def test_a_tills_rows_are_counted(home):
    app = with_costs(receipts().query("date != '2024-01-07'"))
    assert app.radio[0].value == "count"
    study = launched(run(app.radio[1].set_value("zero")), home)
    assert (study.problem.demands, study.data.history.repeats, study.data.inputs) == (None, "count", ())


def test_a_column_per_day_needs_only_its_costs(home):
    across = sales().pivot(index="product", columns="date", values="sold").reset_index()
    study = launched(with_costs(across), home)
    assert (study.problem.demands, study.data.instance, study.data.item) == (None, (), ("product",))


def test_the_form_warns_of_a_guessed_encoding_and_takes_tomorrows_blank_rows(home):
    table = sales(121, items=("Москва и область", "Пирожки с капустой", "Хлеб ржаной"))
    table.loc[360:, "sold"] = None
    app = with_costs(table.to_csv(index=False).encode("cp1251"))
    assert "cp1251 (Cyrillic)" in shown(app.warning[0].value)
    click(app, "Launch anyway")
    app = visit("study", id=list_studies(home)[0].id)
    assert any("left out of training" in shown(warning.value) for warning in app.warning)
