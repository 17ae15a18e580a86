"""Turning a suite into its studies."""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

from core.board.board import first_in_common, row_title
from core.board.measurement import Origin
from core.errors import InputError, Key, suggestion
from core.examples.example import Example
from core.examples.registry import EXAMPLES
from core.options import File, limits
from core.runs.prepare import PreparedStudy, prepare
from core.study.file import load_study, parse_study
from core.study.schema import Study
from core.suites.schema import Entry, Methods, Suite
from core.tables import Files

StoredStudies = Callable[[int], tuple[Study, Files]]


@dataclass(frozen=True)
class Member:
    """One study of a suite. Its data is generated only when `files` is called."""

    study: Study
    origin: Origin
    files: Callable[[], Files]
    note: str = ""  # how to get the same data again

    @property
    def runs(self) -> int:
        return sum(1 for _ in self.study.runs())

    def prepared(self) -> PreparedStudy:
        with _naming(self.study.name):
            return prepare(self.study, self.files())


@dataclass(frozen=True)
class _Version:
    """One combination of settings and one draw of an entry, before it has the suite's methods."""

    problem: str
    tables: Mapping[str, Any]
    files: Callable[[], Files]
    sample: str
    settings: tuple[str, ...] = ()  # those that its generator has
    draw: int | None = None  # if its data can be drawn anew
    note: str = ""


def members(suite: Suite, files: Files, stored: StoredStudies | None = None) -> list[Member]:
    """Return a suite's studies, and refuse every fault that shows without generating data.

    `files` has what the suite names, and `stored` gives a stored study by its id.
    """
    count = sum(entry.count for entry in suite.problems)
    limits.QUEUED_RUNS.check(count, f"This suite, with {count:,} studies,")
    found: list[Member] = []
    for number, entry in enumerate(suite.problems, start=1):
        with _naming(f"Problem {number} ({entry.name or entry.example or entry.study})"):
            found += _of_entry(suite, entry, files, stored)
    first_in_common([(one.origin.problem, [method.label for method in one.study.methods]) for one in found])
    _refuse_twins(found)
    runs = sum(member.runs for member in found)
    limits.QUEUED_RUNS.check(runs, f"This suite, with {runs:,} runs,")
    return found


def _of_entry(suite: Suite, entry: Entry, files: Files, stored: StoredStudies | None) -> Iterator[Member]:
    own = None if entry.study is None else _own_study(entry.study, files, stored)
    for values in product(*entry.vary.values()):
        varied = dict(zip(entry.vary, values, strict=True))
        for draw in range(entry.draws):
            version = own or _of_example(str(entry.example), entry.set, varied, draw)
            if draw and version.draw is None:
                raise InputError(
                    "its data is fixed, so it cannot be drawn anew. Leave out ",
                    Key("draws"),
                    ", or test it in folds.",
                    code="not_applicable",
                )
            yield _member(suite, entry, version, varied, files)


def _of_example(name: str, fixed: Mapping[str, Any], varied: Mapping[str, Any], draw: int) -> _Version:
    example = EXAMPLES[name]
    known = tuple(example.settings.model_fields)
    settings = {key: value for key, value in {**fixed, **varied}.items() if key in known}
    example.with_settings(settings)  # a bad seed is refused before it is counted on
    number, sample = None, name
    if "seed" in known:
        number = int(settings.get("seed", 0)) + draw
        settings["seed"] = number + _first_seed({key: varied[key] for key in varied if key in known})
        sample = f"{name} {settings['seed']}"
    example = example.with_settings(settings)
    command = " ".join(
        [f"dflboard example {name} DIR", *(f"--set {key}={settings[key]}" for key in settings)]
    )
    return _Version(name, example.study, partial(_files_of, example), sample, known, number, command)


def _first_seed(varied: Mapping[str, Any]) -> int:
    """Return where the seeds of one combination start, so that no two combinations share their random numbers.

    It depends on the combination alone, which therefore keeps its data when the suite is edited.
    """
    others = sorted((key, str(value)) for key, value in varied.items() if key != "seed")
    return 1_000 * (zlib.crc32(repr(others).encode()) % 1_000_000) if others else 0


def _files_of(example: Example) -> Files:
    return Files(contents=example.files())


def _own_study(named: str | int, files: Files, stored: StoredStudies | None) -> _Version:
    if isinstance(named, int) and stored:
        study, own = stored(named)
    elif isinstance(named, str) and files.folder:
        study, own = load_study(files.folder / named)
    else:
        advice = "the path of its file" if files.folder else "the id of a stored study"
        raise InputError("here, ", Key("study"), f" must be {advice}.", code="bad_option")
    sample = hashlib.sha256(own.read(study.data.targets or study.data.features)).hexdigest()
    return _Version(study.name, study.to_dict(), partial(Files, own.folder, own.contents), sample)


def _member(suite: Suite, entry: Entry, version: _Version, varied: Mapping[str, Any], files: Files) -> Member:
    problem, methods = entry.name or version.problem, entry.methods or suite.methods
    tables = _with_numbers({**version.tables, **entry.changes}, {**entry.set, **varied}, version.settings)
    situation = parse_study(tables).situation
    gaps = {one.label: objection for one in methods if (objection := one.objection(situation))}
    if not (fitting := tuple(method for method in methods if method.label not in gaps)):
        label, objection = next(iter(gaps.items()))
        raise InputError(f"no method fits it. For '{label}', {objection}.", code="not_applicable")
    drawn = "" if version.draw is None else f", simulated data set {version.draw + 1}"
    study = parse_study(
        tables
        | {
            "name": f"{suite.name}: {row_title(problem, varied)}"[: 200 - len(drawn)] + drawn,
            "seeds": [seed + (version.draw or 0) * len(suite.seeds) for seed in suite.seeds],
            "tune": suite.tune,
            "methods": fitting,
        }
    )
    fixed = {key: str(held) if isinstance(held, list | dict) else held for key, held in entry.set.items()}
    setting = {key: held for key, held in fixed.items() if key != "seed"} | dict(varied)
    origin = Origin(problem, setting, version.sample, problem, gaps)
    return Member(study, origin, partial(_with_files_of, fitting, files, version.files), version.note)


def _with_numbers(
    tables: Mapping[str, Any], given: Mapping[str, Any], settings: tuple[str, ...]
) -> dict[str, Any]:
    """Return a study's tables with no methods, and with the `given` keys that are not `settings` in `[problem]`."""
    tables = {key: held for key, held in tables.items() if key != "methods"}
    numbers = {key: value for key, value in given.items() if key not in settings}
    if not numbers:
        return tables
    template = parse_study(tables).problem
    known = [key for key in type(template).model_fields if key not in ("predict", *template.predict)]
    for key in numbers.keys() - set(known):
        raise InputError(
            f"there is no setting '{key}'. {suggestion(key, [*settings, *known])}", code="unknown_name"
        )
    sweep = {key: values for key, values in tables.get("sweep", {}).items() if key not in numbers}
    return tables | {"problem": tables["problem"] | numbers, "sweep": sweep}


def _with_files_of(methods: Methods, suite_files: Files, own: Callable[[], Files]) -> Files:
    """Return a study's own files, and those that its methods name, which lie beside the suite."""
    files = own()
    for name in filter(None, (getattr(method, key) for method in methods for key in method.marked(File))):
        files = files.with_file(name, suite_files.read(name))
    return files


def _refuse_twins(found: list[Member]) -> None:
    """Refuse two studies that would fill the same cells, unless they are two draws."""
    seen: dict[str, set[str]] = {}
    for member in found:
        origin = member.origin
        names = seen.setdefault(repr((origin.problem, sorted(origin.setting.items()))), set())
        if member.study.name in names:
            raise InputError(
                f"Two problems are both '{row_title(origin.problem, origin.setting)}'. Give one of them another ",
                Key("name"),
                ".",
                code="conflicting_options",
            )
        names.add(member.study.name)


@contextmanager
def _naming(what: str) -> Iterator[None]:
    """Begin the message of any InputError in the block with the problem or study that it is about."""
    try:
        yield
    except InputError as error:
        place = ": ".join(filter(None, [what, error.study_file]))
        raise InputError(*error.parts, code=error.code, at=error.at, study_file=place) from error.__cause__
