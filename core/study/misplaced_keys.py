"""Keys of a study that are spelled right, but stand in the wrong table."""

from collections.abc import Collection, Mapping
from typing import Any

from core.errors import Key, OptionError
from core.rows.options import Data, History, Split

_TOP_KEYS = ("seeds", "tune", "random_range")


def refuse_misplaced(study: Mapping[str, Any], top_keys: Collection[str]) -> None:
    """Refuse an option that stands in the wrong table of a study file, and say where it belongs.

    `top_keys` are the names allowed at the top level. In TOML an option falls into the table above it, so one
    forgotten heading misplaces many.
    """
    homes: dict[str, Collection[str]] = {
        "at the top of the file, above every [table]": _TOP_KEYS,
        "under [data]": Data.model_fields,
        "inside 'history' in [data]": History.model_fields,
        # 'seed' elsewhere is more likely a slip for 'seeds'.
        "under [split]": Split.model_fields.keys() - {"seed"},
        "under [problem]": ("template", "predict"),
    }
    for where, table, own in (
        ((), study, top_keys),
        (("data",), study.get("data"), Data.model_fields),
        (("split",), study.get("split"), Split.model_fields),
    ):
        for key in table if isinstance(table, dict) else ():
            for home, keys in homes.items():
                if key in keys and key not in own:
                    raise OptionError(Key(key), f" belongs {home}", at=where)
    methods = study.get("methods")
    if isinstance(methods, dict):
        raise OptionError("start each method with [[methods]], in double brackets", at=("methods",))
    # A key that is added at the end of the file falls into the last method.
    last = methods[-1] if isinstance(methods, list) and methods else None
    for key in _TOP_KEYS:
        if isinstance(last, dict) and key in last:
            advice = " belongs to the whole study. Move it to the top of the file"
            raise OptionError(Key(key), advice, at=("methods",))
