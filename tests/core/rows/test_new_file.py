"""The keys that made the study's file readable must serve next week's file too."""

import pytest

from tests.core.studies import HISTORY, ORDERS, decided, prepared, run, sales

TABLE = sales(items=("chleb żytni", "bułka"))


@pytest.mark.parametrize(
    ("keys", "saved"),
    [
        ({"encoding": "cp1250"}, TABLE.to_csv(index=False).encode("cp1250")),
        ({"separator": "^"}, TABLE.to_csv(index=False, sep="^")),
        ({"header_row": 3}, "shop,till,clerk\nnorth,left,Ann\n" + TABLE.to_csv(index=False)),
    ],
    ids=["encoding", "separator", "header_row"],
)
def test_the_same_export_and_a_plain_table_both_give_the_plain_decisions(keys, saved):
    plain = prepared(ORDERS, features=TABLE, data=HISTORY)
    expected = decided(plain, run(plain), TABLE).table
    ready = prepared(ORDERS, features=saved, data=HISTORY | keys)
    for new in (saved, TABLE):
        assert decided(ready, run(ready), new).table.equals(expected)


def test_a_study_of_a_file_without_a_header_can_decide():
    saved = TABLE.to_csv(index=False, header=False)
    data = {"instance": "column_1", "item": "column_2", "history": {}, "header_row": 0}
    ready = prepared(ORDERS | {"demands": "column_3"}, features=saved, data=data)
    assert decided(ready, run(ready), saved).table["item"].tolist() == ["bułka", "chleb żytni"]
