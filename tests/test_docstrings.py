"""Every public name has a full docstring, since that is what `help()` and editors show."""

import dataclasses
import doctest
import inspect
import re

import pytest

import dflboard
import dflboard.testing
import dflboard.torch

EXPORTS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (dflboard, dflboard.torch, dflboard.testing)
    for name in module.__all__
}


def arguments(exported):
    if dataclasses.is_dataclass(exported):
        return [field.name for field in dataclasses.fields(exported)]
    if hasattr(exported, "model_fields"):  # a base class leaves its options to their own descriptions
        return [name for name, field in exported.model_fields.items() if not field.description]
    if inspect.isclass(exported):
        exported = vars(exported).get("__call__" if getattr(exported, "_is_protocol", False) else "__init__")
    return list(inspect.signature(exported).parameters) if inspect.isfunction(exported) else []


def faults(exported):
    """List what a name's own docstring lacks, and run its example."""
    text = inspect.cleandoc(exported.__doc__ or "")
    public = [name for name in arguments(exported) if name != "self" and not name.startswith("_")]
    found = [name for name in public if not re.search(rf"(?m)^    \**{name}: \S", text)]
    if inspect.isfunction(exported) and "\nReturns:\n" not in text:
        found.append("a result")
    example = doctest.DocTestParser().get_doctest(text, {}, "example", None, 0)
    if not example.examples or doctest.DocTestRunner(verbose=False).run(example).failed:
        found.append("an example that runs")
    return found


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_explains_its_arguments_and_result_and_its_example_runs(name):
    assert faults(EXPORTS[name]) == []


@pytest.mark.parametrize("text", [None, "Double a number.", ">>> 2 * 2\n5"])
def test_a_lacking_docstring_is_found(text):
    def double(number):
        return 2 * number

    double.__doc__ = text
    assert faults(double) == ["number", "a result", "an example that runs"]
