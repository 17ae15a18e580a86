"""Reading and writing a study, with messages that point at the key at fault."""

import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from core.errors import InputError, Location
from core.options.validation import explained
from core.study.schema import Study
from core.tables import Files

T = TypeVar("T")


def load_study(path: Path) -> tuple[Study, Files]:
    """Read a study file, and return it with access to the files in its folder."""
    files = Files(path.resolve().parent)
    return read_study(files.read(str(path.resolve())), path.name), files


def read_study(content: bytes, name: str = "study.toml") -> Study:
    """Parse the bytes of a study file. Errors begin with its `name`."""
    return read_toml(content, name, parse_study)


def read_toml(content: bytes, name: str, parse: Callable[[dict[str, Any]], T]) -> T:
    """Read the bytes of a TOML file, and return what `parse` makes of its tables. Errors begin with its `name`."""
    try:
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig")).replace("\N{NO-BREAK SPACE}", " ")
        return parse(tomllib.loads(text))
    except UnicodeDecodeError:
        raise InputError(
            Location(name), ": a study file must be saved as UTF-8.", code="unreadable_file"
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            Location(name), f": {_toml_fault(str(error), text)}", code="unreadable_file"
        ) from None
    except InputError as error:
        raise InputError(*error.parts, code=error.code, at=error.at, study_file=name) from None


def _toml_fault(cause: str, text: str) -> str:
    """Word a TOML syntax error for a user, with the line at fault and the likely mend."""
    place = re.search(r"line (\d+)", cause)
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    advice = "A study file is TOML: put text in straight quotes, and write paths with /."
    if re.search("overwrite|twice", cause):
        advice = "It is given twice: keep one, or start another method with [[methods]]."
    elif re.search(r"=\s*[-+]?\d[\d.]*(,\d|\s*%)", line):
        advice = "Write a number with a decimal point and no other mark, such as 2500 or 0.4."
    return f"{cause}{f', in {line[:60]!r}' if line else ''}. {advice}"


def parse_study(given: Mapping[str, Any]) -> Study:
    with explained():
        return Study.model_validate(dict(given))


def study_toml(study: Study) -> str:
    return tomli_w.dumps(study.to_dict())
