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
    """Reduce a name for loose matching, so that "Zürich-Nord." and "zurich nord" both become "zurichnord".

    Case and accents go, and so do spaces and punctuation after a letter or at the end. 1.5 and A- keep their
    marks.
    """
    return _MARKS.sub("", _ACCENTS.sub("", unicodedata.normalize("NFKD", folded(name))))


def places_among(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """Return each name's position in `known`, or -1 if it is not there.

    Without an exact match, case, accents and punctuation are ignored, provided that just one known name then
    fits.
    """
    exact = {name: place for place, name in enumerate(known)}
    places = [exact.get(name, -1) for name in names]
    if -1 not in places:
        return places
    counts = Counter(forms := [loose_form(name) for name in known])
    loose = {form: place for place, form in enumerate(forms) if form and counts[form] == 1}
    return [loose.get(loose_form(name), -1) if at < 0 else at for name, at in zip(names, places, strict=True)]


def lookalike(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that this one may be a misspelling of, or None. Their digits must be the same."""
    digits = re.findall(r"\d", name)
    forms = {loose_form(other): other for other in known if re.findall(r"\d", other) == digits}
    return next((forms[form] for form in get_close_matches(loose_form(name), forms, n=1, cutoff=0.85)), None)


def similar_pairs(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pair each name with the first that differs from it only in accents, full-width letters or end punctuation.

    Case and spacing are ignored, so names that differ only in those are no pair.
    """
    seen: dict[str, str] = {}
    for name in names:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", folded(name))).rstrip(".,;: ")
        if plain and folded(first := seen.setdefault(plain, name)) != folded(name):
            yield min(first, name), max(first, name)
