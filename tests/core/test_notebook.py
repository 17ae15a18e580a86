import re
from pathlib import Path

from tests.core.studies import sales


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    sales().to_csv(tmp_path / "sales.csv", index=False)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", manual)[1], names)
    assert "“last”" in capsys.readouterr().out
    assert names["orders"][["instance", "item"]].to_numpy().tolist() == [
        ["2024-04-30", item] for item in ("bread", "cake", "pie")
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"]
