"""A guess of another script than the Western one is never silent."""

import pytest

from tests.core.history.test_history import history
from tests.core.history.test_history_warnings import codes, following
from tests.core.studies import HISTORY, ORDERS, decided, prepared, run, sales

RUSSIAN = ("Москва и область", "Пирожки с капустой", "Хлеб ржаной")
FRENCH = tuple(f"Pâté à l\u2019échalote n° {number}" for number in range(3))


def encoded(items, encoding):
    return sales(items=items).to_csv(index=False).encode(encoding)


@pytest.mark.parametrize(("items", "encoding"), [(RUSSIAN, "cp1251"), (FRENCH, "cp1252")])
def test_training_and_deciding_name_the_guess_and_show_a_cell(items, encoding):
    file = encoded(items, encoding)
    for found in (history(file), following(file)):
        notice = found.warnings[0]
        assert notice.code == "guessed_encoding"
        assert "cp1251 (Cyrillic)" in notice.message
        assert f"'{items[0].encode(encoding).decode('cp1251')}'" in notice.message
        assert "--encoding cp1252" in notice.message


def test_rows_that_were_appended_in_another_encoding_are_warned_of():
    lines = sales(items=("Käsekuchen", "Crème fraîche", "Rolls")).to_csv(index=False).splitlines(True)
    mixed = "".join(lines[:-3]).encode() + "".join(lines[-3:]).encode("cp1252")
    assert codes(following("".join(lines), mixed))[0] == "guessed_encoding"


@pytest.mark.parametrize(
    ("items", "encoding", "stated"),
    [
        (FRENCH, "utf-8", None),
        (RUSSIAN, "utf-16", None),
        (("Käsekuchen", "Rolls"), "cp1252", None),
        (FRENCH, "cp1252", "cp1252"),
        (RUSSIAN, "cp1251", "cp1251"),
    ],
)
def test_unicode_western_text_and_a_stated_encoding_raise_no_warning(items, encoding, stated):
    file = encoded(items, encoding)
    ready = prepared(ORDERS, features=file, data=HISTORY | {"encoding": stated})
    found = decided(ready, run(ready), file)
    assert set(found.table["item"]) == set(items)
    assert "guessed_encoding" not in codes(ready) + codes(found)
