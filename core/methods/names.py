"""What a study's methods are called on pages, in charts and in the verdict."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from pathlib import PurePath
from typing import Any

from core.methods.method import Method
from core.options import File, Options
from core.predictors.linear import Linear
from core.predictors.predictor import Predictor

_MOST_VERSIONS = 99  # a higher number, as in "pfl 2024", is the user's own


def method_names(methods: Sequence[Method], titles: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return a distinct name for each method, by label, such as "Most accurate forecast (PFL), with boosted trees".

    A label that the user chose stays. Versions that would share a name are told apart by their options.
    `titles` has, by label, the `Fit.title` of a finished run, such as "The mean of the last 13 weeks".
    """
    versions: dict[str, list[Method]] = {}
    for method in methods:
        title = (titles or {}).get(method.label) or method_title(method)
        name = title if _has_default_label(method) else method.label
        versions.setdefault(name, []).append(method)
    names = {
        method.label: ", ".join([name, *options])
        for name, alike in versions.items()
        for method, options in zip(alike, _differences(alike), strict=True)
    }
    uses = Counter(names.values())
    return {
        label: names[label] if uses[names[label]] == 1 else f"{names[label]} [{label}]"
        for label in (method.label for method in methods)
    }


def shared_titles(of_runs: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    """Return, by label, the title that all of a method's runs share. `of_runs` has each run's label and `Fit.title`.

    A label is left out if its runs differ in their title, or have none.
    """
    distinct = set(of_runs)
    uses = Counter(label for label, _ in distinct)
    return {label: title for label, title in distinct if title and uses[label] == 1}


def method_title(method: Method, with_predictor: bool = True) -> str:
    """Return a method's name for readers, such as "Most accurate forecast (PFL), with boosted trees".

    A rule that needs no training gets no abbreviation, and a linear predictor is not mentioned.
    """
    is_abbreviated = method.approach != "practice" and method.name not in method.title.casefold()
    short = f" ({method.name.upper()})" if is_abbreviated else ""
    predictor = _unusual_predictor(method) if with_predictor else None
    return method.title + short + (f", with {predictor.title}" if predictor else "")


def method_summary(method: Method) -> str:
    """The method's description, and then its predictor's unless that is linear."""
    predictor = _unusual_predictor(method)
    return f"{method.summary} {predictor.summary}" if predictor else method.summary


def numbered_labels(name: str) -> Iterator[str]:
    """Yield the labels that the form gives to a method's versions: "pfl", "pfl 2" and so on."""
    return (name if number == 1 else f"{name} {number}" for number in count(1))


def _unusual_predictor(method: Method) -> Predictor | None:
    predictor = getattr(method, "predictor", None)
    return predictor if isinstance(predictor, Predictor) and predictor.name != Linear.name else None


def _has_default_label(method: Method) -> bool:
    """Whether the label is one such as "pfl", "pfl 2" or "pfl, trees", which adds nothing to the method's title."""
    numbered = islice(numbered_labels(method.name), _MOST_VERSIONS)
    return method.label in ("", f"{method.name}, {method.predictor_name}") or method.label in numbered


def _differences(versions: Sequence[Method]) -> list[tuple[str, ...]]:
    """Return, for each of several variants of a method, the "option: value" texts that tell it from the others.

    Options are taken in order, and one is shown only if it tells more of the variants apart.
    """
    options = [_options(version) for version in versions]
    shown: list[tuple[str, ...]] = [() for _ in versions]
    for title in options[0]:
        longer = [(*before, f"{title}: {own.get(title)}") for before, own in zip(shown, options, strict=True)]
        if len(set(longer)) > len(set(shown)):
            shown = longer
    return shown


def _options(table: Options) -> dict[str, str]:
    """Each option's value as text, by its title. A predictor's options count as the method's own."""
    options: dict[str, str] = {}
    for key, value in table:
        if isinstance(value, Options):
            options |= _options(value)
        elif key != "label":
            title = (type(table).model_fields[key].title or key).lower()
            options[title] = PurePath(str(value)).name if key in table.marked(File) else _written(value)
    return options


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        return "/".join(map(_written, value))
    if callable(value):
        return getattr(value, "__name__", type(value).__name__)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "default" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
