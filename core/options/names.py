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
    """A name without the letter case and the spacing that people vary."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def bare(name: str) -> str:
    """A name without its case, accents and punctuation: "Zürich-Nord." and "zurich nord" have the same."""
    return _MARKS.sub("", _ACCENTS.sub("", unicodedata.normalize("NFKD", folded(name))))


def places_among(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """Each name's position among the `known` ones, or that of the only one with the same `bare` form, or -1."""
    exact = {name: place for place, name in enumerate(known)}
    places = [exact.get(name, -1) for name in names]
    if -1 not in places:
        return places
    counts = Counter(forms := [bare(name) for name in known])
    loose = {form: place for place, form in enumerate(forms) if form and counts[form] == 1}
    return [loose.get(bare(name), -1) if at < 0 else at for name, at in zip(names, places, strict=True)]


def lookalike(name: str, known: Iterable[str]) -> str | None:
    """The known name of which this may be a misspelling. One with other digits is another thing."""
    digits = re.findall(r"\d", name)
    forms = {bare(other): other for other in known if re.findall(r"\d", other) == digits}
    return next((forms[form] for form in get_close_matches(bare(name), forms, n=1, cutoff=0.85)), None)


def similar_pairs(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The pairs of names that differ only in accents, the width of letters or a closing mark."""
    seen: dict[str, str] = {}
    for name in names:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", folded(name))).rstrip(".,;: ")
        if plain and folded(first := seen.setdefault(plain, name)) != folded(name):
            yield min(first, name), max(first, name)
