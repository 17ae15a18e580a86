import numpy as np

from dflboard import run_study
from tests.core.studies import LONG, TOP_2, long_table
from tests.refusals import refused


def test_arrays_serve_as_tables_and_numpy_numbers_as_options():
    inputs = np.random.default_rng(0).normal(size=(40, 3))
    study = {
        "problem": {"template": "top_k"},
        "sweep": {"k": np.arange(1, 2)},
        "methods": ["pfl"],
        "seeds": 1,
    }
    findings = run_study(study, features=inputs, targets=inputs[:, ::-1] * 2)
    assert findings.results["regret"].tolist() == [0]
    table = findings.decide(1, np.array([[1.0, 0.0, -1.0]]), k=np.int64(2))
    assert table[["item", "decision"]].to_numpy().tolist() == [
        ["targets_1", 0],
        ["targets_2", 1],
        ["targets_3", 1],
    ]


def test_paths_and_series_serve_as_tables(tmp_path):
    table, path = long_table(), tmp_path / "rows.csv"
    table.drop(columns="value").to_csv(path, index=False)
    study = {"data": LONG, "problem": TOP_2, "methods": ["pfl"], "seeds": 1}
    expected = run_study(study, features=table).decide(1, table)
    assert run_study(study, features=path, targets=table["value"]).decide(1, path).equals(expected)
    with refused("unknown_name", "mean 'targets'"):
        run_study(study, features=table, target=table)
