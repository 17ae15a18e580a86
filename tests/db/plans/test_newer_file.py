"""What is said of the file that a plan is retrained on."""

import pytest

from core.errors import InputError
from core.plans.store import stored_dataset
from db.plans.retraining import retrain
from db.runs import get_run
from db.studies import get_study
from tests.core.studies import HISTORY, KNAPSACK, LONG, ORDERS, long_table, sales
from tests.db.plans.programmes import codes, decide, give, start, upload


def retrained(home, content):
    start(home, ORDERS, sales(), HISTORY, ["last"])
    return get_study(home, get_run(home, retrain(home, "plan", *upload(content, "newer.csv"))).study_id)


def test_a_guessed_encoding_is_named_without_storing_a_cell_of_an_unused_column(home):
    file = sales(130).assign(seller="Мария Петровна Иванова").to_csv(index=False).encode("cp1251")
    (warning,) = retrained(home, file).warnings
    assert warning.code == "guessed_encoding"
    assert "Мария" not in warning.message
    decide(home, sales())
    assert "guessed_encoding" in codes(give(home, file))


def test_the_blank_rows_for_tomorrow_are_left_out(home):
    table = sales(130)
    table.loc[387:, "sold"] = None
    stored = retrained(home, table)
    assert codes(stored) == ["blank_future"]
    assert stored.summary.rows == len(stored_dataset(stored).layout.rows) == 387


def test_the_stored_copy_keeps_the_name_and_row_numbers_of_the_upload(home):
    lines = sales(130).to_csv(index=False).splitlines()
    stored = retrained(home, "\n".join([*lines[:5], "", *lines[5:]]))
    table = stored.files.table(stored.study.data.features)
    assert table.name == "newer.csv"
    assert list(table.lines) == [*range(2, 6), *range(7, 393)]


def test_an_option_for_the_replaced_file_is_dropped(home):
    start(home, ORDERS, sales(), HISTORY | {"header_row": {"features.csv": 1}}, ["last"])
    run = get_run(home, retrain(home, "plan", *upload(sales(130), "newer.csv")))
    assert get_study(home, run.study_id).study.data.header_row is None


@pytest.mark.parametrize(
    ("problem", "data", "table", "name"),
    [
        (KNAPSACK | {"capacity": 4}, LONG, long_table(items=3), "weights"),
        (ORDERS, HISTORY, sales(), "underage"),
    ],
    ids=["long", "history"],
)
def test_a_list_of_numbers_stays_with_its_items_in_another_order(home, problem, data, table, name):
    start(home, problem | {name: [1, 2, 3]}, table, data, ["pfl"])
    item = data["item"]
    first, second, third = table[item].unique()
    rotated = table.sort_values(item, key=lambda names: names == first, kind="stable")
    stored = get_study(home, get_run(home, retrain(home, "plan", *upload(rotated))).study_id)
    dataset = stored_dataset(stored)
    numbers = dataset.known(stored.study.problem).values[name]
    assert set(zip(dataset.layout.item_names[:], numbers, strict=True)) == {
        (first, 1),
        (second, 2),
        (third, 3),
    }

    with pytest.raises(InputError, match="no entry for 'other'"):
        retrain(home, "plan", *upload(table.replace({item: {second: "other"}})))
