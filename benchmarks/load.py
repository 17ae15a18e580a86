"""How much slower the Study page gets while 20 tabs watch a study that has 200 runs queued.

It starts its own server on loopback, with a temporary home folder and the default number of workers.
The watching tabs stand for browsers on other machines: they ask for everything and draw nothing. With --drawn they
are Chromium's, whose drawing then competes with the server and the workers.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event

import numpy as np
from playwright.sync_api import BrowserContext, Page, Response, sync_playwright

from benchmarks.measure import duration, figure, table
from benchmarks.processes import serving
from benchmarks.undrawn_tab import PATIENCE_SECONDS, UndrawnTab
from core.arrays import Floats
from core.examples.registry import EXAMPLES
from core.runs.prepare import prepare
from core.study.file import parse_study, read_study
from core.tables import Files
from db.home import Home, open_home
from db.studies import count_runs
from db.submitting import submit

TARGET = 3.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tabs", type=int, default=20)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--drawn", action="store_true")
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(open_home(Path(folder))) as home,
        serving(home.folder) as (address, _),
        _browser() as browser,
    ):
        sys.exit(0 if _compare(home, address, browser, asked) else 1)


def _compare(home: Home, address: str, browser: BrowserContext, asked: argparse.Namespace) -> bool:
    tabs, runs, rounds = asked.tabs, asked.runs, asked.rounds
    finished = _queue(home, runs=4, epochs=5)
    _await(home, finished, runs=4)
    failures: list[str] = []
    browser.on("response", lambda response: _is_failure(response) and failures.append(response.url))
    browser.on("weberror", lambda error: failures.append(str(error.error)))
    _times(browser, address, finished, rounds=1)  # the first view imports the page's modules
    idle = _times(browser, address, finished, rounds)

    training = _queue(home, runs, epochs=300)
    _await(home, training, runs=2)
    with (_drawn_tabs if asked.drawn else _undrawn_tabs)(browser, address, training, tabs, failures):
        loaded = {
            name: _times(browser, address, study, rounds)
            for name, study in (("finished", finished), ("training", training))
        }
        counts = count_runs(home, [training])[training]

    rows = [
        (name, part, before, after)
        for name, times in loaded.items()
        for part, before, after in zip(("sent by the server", "drawn in a new tab"), idle, times, strict=True)
    ]
    ratios = [float(np.median(after) / np.median(before)) for *_, before, after in rows]
    table(
        f"The Study page, median of {rounds}. Idle is the finished study's page with nothing else going on.",
        ["Study", "Until it is", "Idle", f"{tabs} tabs, {runs} runs", "Ratio"],
        [
            (name, part, duration(before), duration(after), f"{figure(ratio)}×")
            for (name, part, before, after), ratio in zip(rows, ratios, strict=True)
        ],
    )
    print(f"\nAt the end {counts.queued} runs were still queued and {counts.failed} had failed.")
    print(f"Failed requests: {len(failures)}", *sorted(set(failures)), sep="\n")
    return not failures and not counts.failed and counts.queued > 0 and max(ratios) <= TARGET


@contextmanager
def _drawn_tabs(
    browser: BrowserContext, address: str, study: int, count: int, failures: list[str]
) -> Iterator[None]:
    tabs = [_open(browser, address, study) for _ in range(count)]
    yield
    failures += ["a tab shows a fault or has lost its server" for tab in tabs if _is_broken(tab)]


@contextmanager
def _undrawn_tabs(
    _: BrowserContext, address: str, study: int, count: int, failures: list[str]
) -> Iterator[None]:
    tabs, watching, stop, start = [], [], Event(), time.monotonic()
    with ThreadPoolExecutor(count) as threads:
        try:
            for _tab in range(count):
                tabs.append(UndrawnTab(address, study))
                watching.append(threads.submit(tabs[-1].watch, stop))
            yield
        finally:
            stop.set()
    for tab, watch in zip(tabs, watching, strict=True):
        failures += tab.faults + ([repr(watch.exception())] if watch.exception() else [])
        tab.close()
    least = min(tab.refreshes for tab in tabs)
    print(f"Each tab was refreshed at least {least} times in {time.monotonic() - start:.0f} s.")


def _queue(home: Home, runs: int, epochs: int) -> int:
    contents = EXAMPLES["knapsack"].files()
    methods = [{"name": "pfl"}, {"name": "sfge", "epochs": epochs, "patience": epochs}]
    changes = {"seeds": runs // len(methods), "methods": methods, "sweep": {}}
    study, files = (
        parse_study(read_study(contents["study.toml"]).to_dict() | changes),
        Files(contents=contents),
    )
    return submit(home, prepare(study, files), files)


def _await(home: Home, study: int, runs: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while count_runs(home, [study])[study].ended < runs:
        if time.monotonic() > deadline:
            sys.exit(f"{runs} runs did not end within {PATIENCE_SECONDS} s.")
        time.sleep(0.5)


def _times(browser: BrowserContext, address: str, study: int, rounds: int) -> Floats:
    """(2, rounds) Seconds for the server alone, and for a new tab."""
    times = np.empty((2, rounds))
    for turn in range(rounds):
        start = time.perf_counter()
        with closing(UndrawnTab(address, study)):
            sent = time.perf_counter()
        with closing(_open(browser, address, study)):
            times[:, turn] = sent - start, time.perf_counter() - sent
    return times


def _open(browser: BrowserContext, address: str, study: int) -> Page:
    tab = browser.new_page()
    tab.goto(f"http://{address}/study?id={study}", wait_until="commit")
    tab.locator(".st-key-table-regret table").wait_for()
    return tab


def _is_failure(response: Response) -> bool:
    # Streamlit finds its base path by trying the page's own path first, and expects a 404 there.
    return response.status >= 400 and "/study/_stcore/" not in response.url


def _is_broken(tab: Page) -> bool:
    connected = tab.locator("[data-test-connection-state=CONNECTED]").count()
    return not connected or tab.get_by_test_id("stException").count() > 0


@contextmanager
def _browser() -> Iterator[BrowserContext]:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with closing(chromium):
            context = chromium.new_context()
            context.set_default_timeout(PATIENCE_SECONDS * 1_000)
            yield context


if __name__ == "__main__":
    main()
