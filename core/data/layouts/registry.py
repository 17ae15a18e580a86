"""The layouts that a study can name, and the choice among them where it names none."""

from core.data.layouts.layout import Layout
from core.errors import InputError, suggestion
from core.options.registry import Registry
from core.problems.template import Template
from core.rows.keys import key_codes
from core.rows.options import Data
from core.rows.rows import Rows

LAYOUTS: Registry[type[Layout]] = Registry(
    {
        "wide": "core.data.layouts.wide:Wide",
        "long": "core.data.layouts.long:Long",
        "list": "core.data.layouts.cohorts:Cohorts",
    }
)


def layout_of(data: Data) -> type[Layout]:
    """Return the `Layout` class that `data.layout` names. Refuses an unknown name, and None."""
    if data.layout is None or data.layout not in LAYOUTS:
        message = f"there is no layout '{data.layout}'. {suggestion(str(data.layout), list(LAYOUTS))}"
        raise InputError(message, code="unknown_name", at=("data", "layout"))
    return LAYOUTS[data.layout]


def infer_layout(rows: Rows, data: Data, template: Template) -> str:
    """Guess "list", "long" or "wide" for a study that states no `layout`, from its options, template and rows."""
    predicted = {name: template.parameters()[name] for name in template.predict}
    if data.cohort_size is not None:
        return "list"
    if any(mark.by_row for mark in predicted.values()):
        return "long"
    if any(len(template.bound_columns(name)) > 1 and not mark.several for name, mark in predicted.items()):
        return "wide"
    repeats = data.instance and key_codes([rows], data.instance).max() + 1 < len(rows)
    return "long" if repeats or (data.instance and data.item) else "wide"
