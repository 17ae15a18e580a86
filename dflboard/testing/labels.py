"""The words that the form needs from a template or a method."""

from core.methods.method import Method
from core.problems.template import Template


def check_it_is_labelled(kind: type[Template] | type[Method]) -> None:
    """Assert that a class has a title and a summary, and that each field has a title and a description."""
    for attribute in ("title", "summary"):
        assert getattr(kind, attribute, ""), f"{kind.__name__} needs a `{attribute}`, which the form shows."
    bare = [key for key, field in kind.model_fields.items() if not (field.title and field.description)]
    assert not bare, (
        f"The form has no label or no help for these fields of {kind.__name__}: {', '.join(bare)}. "
        "Give each one pydantic's Field(title=..., description=...)."
    )
