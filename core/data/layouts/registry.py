from core.data.layouts.layout import Layout
from core.errors import InputError, suggestion
from core.options.registry import Registry
from core.problems.template import Template
from core.rows.keys import key_codes
from core.rows.options import Data
from core.rows.rows import Rows

# A study has the first layout that describes it.
LAYOUTS: Registry[type[Layout]] = Registry(
    {
        "horizon": "core.history.table.horizon:HorizonLayout",
        "history": "core.history.table.table:HistoryLayout",
        "wide": "core.data.layouts.wide:Wide",
        "long": "core.data.layouts.long:Long",
        "list": "core.data.layouts.cohorts:Cohorts",
    }
)


def layout_of(data: Data) -> type[Layout]:
    """For a `[data]` table whose `layout` is stated or has been inferred."""
    named = [name for name, layout in LAYOUTS.items() if layout.chosen_by_name]
    if data.layout not in named:
        message = f"there is no layout '{data.layout}'. {suggestion(str(data.layout), named)}"
        raise InputError(message, at=("data", "layout"))
    return next(layout for layout in LAYOUTS.values() if layout.describes(data))


def reshaped(rows: Rows, data: Data, template: Template) -> tuple[Rows, Data, Template]:
    """See `Layout.reshape`. A layout that is only inferred from the rows takes them as they are."""
    return next((kind for kind in LAYOUTS.values() if kind.describes(data)), Layout).reshape(
        rows, data, template
    )


def infer_layout(rows: Rows, data: Data, template: Template) -> str:
    """The `layout` of a study that states none."""
    predicted = {name: template.parameters()[name] for name in template.predict}
    if data.cohort_size is not None:
        return "list"
    if any(mark.by_row for mark in predicted.values()):
        return "long"
    if any(len(template.bound_columns(name)) > 1 and not mark.several for name, mark in predicted.items()):
        return "wide"
    repeats = data.instance and key_codes([rows], data.instance).max() + 1 < len(rows)
    return "long" if repeats or (data.instance and data.item) else "wide"
