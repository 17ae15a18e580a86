"""The New suite form, which builds the tables of a suite's file."""

from typing import Any

import streamlit as st
import tomli_w

from app.display import download
from app.text import plain
from core.errors import InputError
from core.examples.registry import EXAMPLES
from core.methods.registry import METHODS
from core.study.file import read_toml
from core.suites.schema import Suite, parse_suite
from db.home import Home
from db.studies import list_studies

_OFFERED_STUDIES = 200


def ask_suite(home: Home) -> Suite:
    """Ask for a suite, by questions or as a file. Raises InputError while the answers are not a valid one."""
    with st.expander("Or upload a suite's file", type="compact"):
        upload = st.file_uploader("Suite file", type="toml", help="It can also set the methods' options.")
    if upload:
        return read_toml(upload.getvalue(), upload.name, parse_suite)
    name = st.text_input("Name", "My suite", max_chars=100, width=480)
    offered = [key for key in EXAMPLES if EXAMPLES[key].available]
    left, right = st.columns(2)
    examples = left.multiselect(
        "Examples", offered, ["grid"], format_func=lambda key: f"{key}: {EXAMPLES[key].title}"
    )
    studies = {one.id: one.name for one in list_studies(home, limit=_OFFERED_STUDIES, archived=False)}
    own = right.multiselect(
        "Your studies",
        list(studies),
        format_func=lambda key: f"{studies[key]} (study {key})",
        help="Their data and problem are used, with the methods below.",
    )
    cards = [_card(example) for example in examples]
    methods = st.multiselect(
        "Methods",
        needing_no_options(),
        ["pfl", "spo+", "sfge"],
        format_func=lambda key: f"{key}: {METHODS[key].title}",
        help="The first is the baseline. A method that does not fit a problem leaves a gap there.",
    )
    seeds = st.number_input(
        "Seeds", 1, 100, 1, help="How often each method is trained on each draw.", width=160
    )
    if not (examples or own):
        raise InputError("Choose an example or one of your studies.", code="missing_option")
    problems = [*(_problem(*card) for card in cards), *({"study": study_id} for study_id in own)]
    tables = {"name": name, "seeds": seeds, "methods": methods, "problems": problems}
    download("The suite as a file", "suite.toml", lambda: tomli_w.dumps(tables), quiet=True)
    return parse_suite(tables)


def needing_no_options() -> list[str]:
    """Return the names of the methods that run as they are."""
    return [
        key for key in METHODS if not any(one.is_required() for one in METHODS[key].model_fields.values())
    ]


def _card(example: str) -> tuple[str, int, dict[str, str]]:
    """Ask for an example's draws and settings. Return its name, the draws, and what was typed for each setting."""
    fields = EXAMPLES[example].settings.model_fields
    if "seed" not in fields:
        return example, 1, {}
    with st.container(border=True):
        st.markdown(f"**{plain(example)}** :gray[Give a setting several values, as in 1, 4, 6, to run each.]")
        with st.container(horizontal=True):
            about = "How often the data is drawn anew. Proving a difference takes at least three data sets."
            draws = st.number_input("draws", 1, 1_000, 3, key=f"draws {example}", help=about, width=130)
            typed = {
                key: st.text_input(
                    plain(key),
                    key=f"{key} of {example}",
                    placeholder=str(one.default),
                    help=one.description,
                    width=130,
                )
                for key, one in fields.items()
                if key != "seed"
            }
    return example, draws, typed


def _problem(example: str, draws: int, typed: dict[str, str]) -> dict[str, Any]:
    vary = {key: values for key, text in typed.items() if (values := _numbers(f"{example}, {key}", text))}
    return {"example": example, "draws": draws, "vary": vary}


def _numbers(place: str, text: str) -> list[float]:
    try:
        numbers = [float(word) for word in text.replace(",", " ").replace(";", " ").split()]
    except ValueError:
        raise InputError(
            f"{place}: give numbers with commas between them, such as 1, 4, 6, and not '{text}'.",
            code="bad_option",
        ) from None
    return [int(number) if number.is_integer() else number for number in numbers]
