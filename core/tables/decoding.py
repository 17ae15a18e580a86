"""Turning a text file's bytes into UTF-8, whichever encoding it was saved in."""

import codecs

from charset_normalizer import from_bytes

UNICODE = ["utf_8", "utf_16", "utf_32"]
# A table has too few words to tell the code pages of one alphabet apart, so there is one for each alphabet.
_CODE_PAGES = ["cp1252", "cp1251", "cp932", "gbk"]


def as_utf8(data: bytes, given: str | None = None) -> tuple[bytes, str] | None:
    """Return a file's text in UTF-8 and the encoding that it was saved in, or None if it is not text.

    The `given` encoding applies unless the file is plainly Unicode.
    """
    candidates = UNICODE if given else UNICODE + _CODE_PAGES
    matches = from_bytes(data, cp_isolation=candidates, threshold=10, preemptive_behaviour=False)
    # ISO 2022, with its escapes, and UTF-16, with its zeros, can pass for ASCII.
    if given and (not matches or (data.isascii() and (b"\x1b" in data or b"\0" in data))):
        try:
            return data.decode(given).encode(), codecs.lookup(given).name
        except UnicodeError:
            return None
    if not matches:
        return None
    # The library's own ranking suits prose. In a table it can take Łódź for Cyrillic, even in valid UTF-8.
    best = min(
        matches, key=lambda m: (not m.encoding.startswith("utf"), m.encoding != "cp1252" or m.chaos > 0.2)
    )
    # Code pages that give the same text are one match, under any of their names.
    western = best.encoding in _CODE_PAGES and "cp1252" in best.could_be_from_charset
    text = data if best.encoding == "utf_8" else best.output()
    return text.removeprefix(codecs.BOM_UTF8), "cp1252" if western else best.encoding
