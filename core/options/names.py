"""How a name in a study is compared with one in the data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

_ACCENTS = re.compile("[\u0300-\u036f]")
# Between two letters or at the end. Elsewhere a mark can be the difference, as in 1.5 and 15, or A- and A.
_MARKS = re.compile(r"(?<=[^\W\d_])[ _.'’-]+(?=[^\W_])|[.,;: ]+$")


def folded(name: str) -> str:
    """Lower a name's case and even out its spaces, so that "North  East" equals "north east"."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def loose_form(name: str) -> str:
    """Strip a name of case, accents and punctuation, so that "Zürich-Nord." equals "zurich nord"."""
    return _MARKS.sub("", _ACCENTS.sub("", unicodedata.normalize("NFKD", folded(name))))


def places_among(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """Find each name's position in `known`, or -1. Without an exact match, a single `loose_form` match counts."""
    exact = {name: place for place, name in enumerate(known)}
    places = [exact.get(name, -1) for name in names]
    if -1 not in places:
        return places
    counts = Counter(forms := [loose_form(name) for name in known])
    loose = {form: place for place, form in enumerate(forms) if form and counts[form] == 1}
    return [loose.get(loose_form(name), -1) if at < 0 else at for name, at in zip(names, places, strict=True)]


def lookalike(name: str, known: Iterable[str]) -> str | None:
    """Find the known name that this one may be a misspelling of. Names with different digits never match."""
    digits = re.findall(r"\d", name)
    forms = {loose_form(other): other for other in known if re.findall(r"\d", other) == digits}
    return next((forms[form] for form in get_close_matches(loose_form(name), forms, n=1, cutoff=0.85)), None)


def similar_pairs(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The pairs of names that differ only in accents, the width of letters or a closing mark."""
    seen: dict[str, str] = {}
    for name in names:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", folded(name))).rstrip(".,;: ")
        if plain and folded(first := seen.setdefault(plain, name)) != folded(name):
            yield min(first, name), max(first, name)
