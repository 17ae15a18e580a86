"""Files as three publishers saved them. The expected figures come with the data."""

import numpy as np
import pytest

from core.tables import Files


def test_montreal_bikes(shared_data):
    table = Files(shared_data / "messy").table("montreal_bikes.csv")
    assert len(table) == 310
    assert table.numbers("berri 1").sum() == 925_365
    assert table.dates("Date")[-1] == np.datetime64("2012-11-05")
    assert [table.kind(column) for column in table.columns].count("empty") == 2
    assert "Côte-Sainte-Catherine" in table.columns


def test_smard_load(shared_data):
    table = Files(shared_data / "messy").table("smard_load_2024.csv")
    assert len(table) == 35_136
    assert table.numbers(table.columns[2]).sum() == pytest.approx(465_500_907.5, abs=1e-3)
    assert len(np.unique(table.dates("Datum von"))) == 35_136 - 4


def test_smard_capacity(shared_data):
    table = Files(shared_data / "messy").table("smard_capacity.csv")
    nuclear = table.numbers(next(column for column in table.columns if column.startswith("Kernenergie")))
    assert (len(table), np.nansum(nuclear), np.isnan(nuclear).sum()) == (10, 77_026, 1)
