"""A study's report as tables and sentences for a terminal."""

from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import fmean, stdev
from typing import Any, TypeAlias

from rich import box
from rich.table import Table
from rich.text import Text

from app.commands.console import inert, out

Record: TypeAlias = dict[str, Any]
Cell: TypeAlias = Callable[[list[Record]], str]  # from one method's results over the seeds


def print_report(report: Record) -> None:
    results, sizes = report["results"], report["data"]["instances"]
    out.print(inert(f"{report['name']} (study {report['study']})"), style="bold")
    out.print(
        f"Instances: {sizes['train']:,} training, {sizes['validation']:,} validation, {sizes['test']:,} test."
    )
    out.print("Figures are on the test part, as mean ± standard deviation where seeds differ.")

    # A trial shows one outcome per person, so the best in hindsight, and with it regret, means nothing.
    trial = report["data"]["trial"]
    if trial:
        _print_by_setting("Gain over choosing at random (more is better)", results, "gain")
    else:
        key = _regret_key(results)
        _print_by_setting(f"{key.replace('_', ' ').capitalize()} (less is better)", results, key)
    if report["data"]["corrects"] or any(result["infeasibility"] for result in results):
        title = "Infeasibility (the share of decisions that needed correction)"
        _print_by_setting(title, results, "infeasibility")

    for verdict in report["verdicts"]:
        within = [result for result in results if result["setting"] == verdict["setting"]]
        _print_details(_setting(verdict), within, trial)
        _print_verdict(verdict, history=report["data"]["period"] is not None)


def _regret_key(results: list[Record]) -> str:
    """Relative regret leaves out the optima that are 0, and if all are, only plain regret is defined."""
    if not any(result["zero_optimum"] for result in results):
        return "relative_regret"
    done = [result for result in results if result["status"] == "done"]
    return "regret" if any(result["normalized_regret"] is None for result in done) else "normalized_regret"


def _print_by_setting(title: str, results: list[Record], key: str) -> None:
    def within(setting: str) -> Cell:
        return lambda group: _spread(key)([result for result in group if _setting(result) == setting])

    settings = dict.fromkeys(map(_setting, results))
    _print_table(title, results, {setting or key.replace("_", " "): within(setting) for setting in settings})


def _print_details(setting: str, results: list[Record], trial: bool) -> None:
    columns = {} if trial else {"regret": _mean("regret"), "decision quality": _mean("decision_quality")}
    columns |= {"MSE": _mean("mse"), "training (s)": _mean("train_seconds")}
    if any(result["unproven"] for result in results):
        columns["unproven solves"] = _mean("unproven")
    flat = [
        result | {f"detail {key}": value for key, value in result["details"].items()} for result in results
    ]
    for key in dict.fromkeys(key for result in results for key in result["details"]):
        columns[key.replace("_", " ")] = _mean(f"detail {key}")
    _print_table(f"Details for {setting}" if setting else "Details", flat, columns | {"runs": _run_ids})


def _print_verdict(verdict: Record, history: bool) -> None:
    out.print()
    out.print(inert(verdict["sentence"]), style="bold")
    for note in verdict["notes"]:
        out.print(inert(note))
    if choice := verdict["recommended"]:
        scenarios = f" --scenarios {choice['scenarios']}" if choice["scenarios"] else ""
        rows = "HISTORY --next 1" if history else "FEATURES"
        out.print(f"To decide with it: dflboard decide {choice['run']} {rows}{scenarios}")


def _print_table(title: str, results: list[Record], columns: dict[str, Cell]) -> None:
    table = Table("method", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in columns:
        table.add_column(Text(inert(heading)), justify="right")
    for name, group in _by_method(results).items():
        table.add_row(Text(inert(name)), *(Text(cell(group)) for cell in columns.values()))
    out.print()
    out.print(inert(title), style="bold")
    # Squeezed into the terminal's width, figures would lose digits.
    table.width = out.measure(table, options=out.options.update_width(10_000)).maximum
    out.print(table)


def _by_method(results: list[Record]) -> dict[str, list[Record]]:
    """A row per method and scenario count. A run that is not done has no counts, so it joins each of them."""
    labels: dict[str, list[Record]] = defaultdict(list)
    for result in results:
        labels[result["label"]].append(result)
    rows = {}
    for label, group in labels.items():
        for count in sorted({result["scenarios"] for result in group} - {None}) or [None]:
            name = label if count is None else f"{label}, {count} {'scenario' if count == 1 else 'scenarios'}"
            rows[name] = [result for result in group if result["scenarios"] in (count, None)]
    return rows


def _spread(key: str) -> Cell:
    def cell(group: list[Record]) -> str:
        values = _values(group, key)
        figure = _mean(key)(group) + (f" ± {_number(stdev(values), 2)}" if len(set(values)) > 1 else "")
        others = Counter(result["status"] for result in group if result["status"] != "done")
        unfinished = ", ".join(f"{count} {status}" for status, count in others.items())
        return f"{figure} ({unfinished})" if values and others else unfinished or figure

    return cell


def _mean(key: str) -> Cell:
    return lambda group: _number(fmean(values), 4) if (values := _values(group, key)) else "-"


def _values(group: list[Record], key: str) -> list[float]:
    return [result[key] for result in group if result.get(key) is not None]


def _number(value: float, digits: int) -> str:
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value:.{digits}g}"


def _run_ids(group: list[Record]) -> str:
    ids = [str(result["run"]) for result in group]
    return " ".join(ids if len(ids) <= 5 else [*ids[:4], "..."])


def _setting(record: Record) -> str:
    return ", ".join(f"{key} = {value}" for key, value in record["setting"].items())
