"""The new rows that come with some examples."""

from core.examples.registry import EXAMPLES
from core.study.schema import Study
from core.tables.dialect import base_name


def sample_rows(study: Study) -> tuple[str, bytes] | None:
    """The name and contents of the file of new rows that comes with this study's example. None if there is none."""
    used = {*map(base_name, study.files()), "study.toml"}
    for example in EXAMPLES.values():
        own = example.study
        if own.get("name") == study.name and own["data"]["features"] in used and example.available:
            return next(((name, held) for name, held in example.files().items() if name not in used), None)
    return None
