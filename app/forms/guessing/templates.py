"""What the form knows about the built-in templates, beyond the words in each parameter's `hints`.

This is the one module of the dashboard that names templates and their parameters. A plug-in needs no entry.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.problems.template import Template

# The template that the form starts from for each kind of data, unless the columns' names suggest another.
USUAL_TEMPLATES = {"trial": "outreach", "arms": "offers", "history": "newsvendor", "other": "top_k"}
# The answers to whether leftovers keep, by the template that each calls for.
LEFTOVERS = {"newsvendor": "No, they are thrown away", "inventory": "Yes, they stay in stock"}


@dataclass(frozen=True)
class FormHints:
    """The parameters of one template that the form treats specially.

    Attributes:
        from_trial: Benefits, which the form offers to estimate from a randomised trial.
        for_logs: Those that are asked only if a trial is within a history.
        typed_in: Those that are usually one typed number, so the template is suggested even if no column holds them.
        uses_limit: How much of the limit an item takes, from which the form guesses the limit.
        step_of: A pack size, and the parameter that it is a step of. The form guesses 1 if that one is whole.
        required: Those that have a default in a study file, but that the form wants an answer for.
        units: A note on the unit of each, shown under its control.
        times: Lists of hours that may be typed as 07:30, each with an example.
        actions: Phrases for the decision, which the outcome follows. The first whose values are all given is
            used, or else the last.
    """

    from_trial: tuple[str, ...] = ()
    for_logs: tuple[str, ...] = ()
    typed_in: tuple[str, ...] = ()
    uses_limit: tuple[str, ...] = ()
    step_of: Mapping[str, str] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    times: Mapping[str, str] = field(default_factory=dict)
    actions: tuple[str, ...] = ()


FORM_HINTS = {
    "top_k": FormHints(
        from_trial=("benefits",),
        for_logs=("rest",),
        actions=("choose a share of {share} of {items} by", "choose {k} of {items} by"),
    ),
    "knapsack": FormHints(
        from_trial=("values",),
        uses_limit=("weights",),
        actions=("fill a capacity of {capacity} from {items}, going by",),
    ),
    "outreach": FormHints(
        from_trial=("benefits",),
        for_logs=("rest",),
        uses_limit=("costs",),
        actions=(
            "contact some of {items} at a cost of {costs} each and {budget} in all, chosen by",
            "contact {budget} of {items}, chosen by",
        ),
    ),
    "offers": FormHints(
        from_trial=("benefits",),
        for_logs=("rest",),
        uses_limit=("costs",),
        actions=("spend {budget} on offers to some of {items}, chosen by",),
    ),
    "newsvendor": FormHints(
        typed_in=("underage", "overage"),
        step_of={"step": "demands"},
        actions=("order enough of {items} to meet",),
    ),
    "inventory": FormHints(
        typed_in=("lead_time", "holding_cost", "shortage_cost"),
        step_of={"step": "demands"},
        units={
            "lead_time": "In the history's periods, such as weeks.",
            "holding_cost": "For one unit and period.",
            "shortage_cost": "For one unit.",
        },
        actions=("keep enough of {items} in stock to meet",),
    ),
    "battery": FormHints(
        typed_in=("power", "energy"),
        units={
            "power": "In MW, if prices are per MWh.",
            "energy": "In MWh, if prices are per MWh.",
        },
        actions=("run a battery that holds {energy} and moves {power} an hour, going by",),
    ),
    "shifts": FormHints(
        typed_in=("wage", "shortage_cost"),
        required=("serves",),
        units={
            "length": "In hours.",
            "serves": "By one worker.",
            "wage": "For one worker and hour.",
            "shortage_cost": "For each one who is not served.",
        },
        times={"starts": "Such as 07:00, 15:30", "length": "Such as 8"},
        actions=("staff the shifts that start at {starts} to serve",),
    ),
    "assignment": FormHints(from_trial=("benefits",)),
}


def form_hints(template: Template | type[Template]) -> FormHints:
    return FORM_HINTS.get(template.name, FormHints())
