"""What the form knows about the built-in templates, beyond the words in each parameter's `hints`.

This is the one module of the dashboard that names templates and their parameters. A plug-in needs no entry.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.problems.template import Template

# The template that the form starts from for each kind of data, unless the columns' names suggest another.
USUAL_TEMPLATES = {"trial": "outreach", "arms": "offers", "history": "newsvendor", "other": "top_k"}


@dataclass(frozen=True)
class FormHints:
    """The parameters of one template that the form treats specially.

    Attributes:
        from_trial: Benefits, which the form offers to estimate from a randomised trial.
        typed_in: Those that are usually one typed number, so the template is suggested even if no column holds them.
        uses_limit: How much of the limit an item takes, from which the form guesses the limit.
        step_of: A pack size, and the parameter that it is a step of. The form guesses 1 if that one is whole.
    """

    from_trial: tuple[str, ...] = ()
    typed_in: tuple[str, ...] = ()
    uses_limit: tuple[str, ...] = ()
    step_of: Mapping[str, str] = field(default_factory=dict)


FORM_HINTS = {
    "top_k": FormHints(from_trial=("benefits",)),
    "knapsack": FormHints(from_trial=("values",), uses_limit=("weights",)),
    "outreach": FormHints(from_trial=("benefits",), uses_limit=("costs",)),
    "offers": FormHints(from_trial=("benefits",), uses_limit=("costs",)),
    "newsvendor": FormHints(typed_in=("underage", "overage"), step_of={"step": "demands"}),
    "battery": FormHints(typed_in=("power", "energy")),
    "shifts": FormHints(typed_in=("wage", "shortage_cost")),
    "assignment": FormHints(from_trial=("benefits",)),
}


def form_hints(template: Template | type[Template]) -> FormHints:
    return FORM_HINTS.get(template.name, FormHints())
