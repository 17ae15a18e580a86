"""A template is the `[problem]` table of a study: a kind of problem, and what its parameters are bound to."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from core.arrays import Arrays, Floats
from core.errors import Key, OptionError
from core.options import Options, one_or_many
from core.problems.batch import Parameters
from core.problems.binding import Parameter, is_number
from core.problems.display import Display
from core.problems.files import Files, NoFiles
from core.problems.problem import Problem

if TYPE_CHECKING:
    import pandas as pd

_PREDICT_TITLE, _PREDICT_MEANING = "Unknown when deciding", "The parameters that have to be predicted."


def predicting(usual: str) -> tuple[str, ...]:
    """Make a template's `predict` field, with its title and description, and with this parameter as its default."""
    return Field((usual,), title=_PREDICT_TITLE, description=_PREDICT_MEANING)


@dataclass(frozen=True)
class Setup:
    """What `Template.build` is told about a study, besides the parameters that come with each batch.

    Attributes:
        items: The items' names in batch order, for a template with `same_items`.
        columns: By parameter, the columns that are bound to it.
        learned: The constants that `Template.learn` took from the training part.
        files: The study's files, with the methods `read`, `text` and `table`.
        dialect: How the study's tables are written. Pass it on to `files.table`.

    Example:
        >>> from dflboard import Setup, problem
        >>> problem("top_k", k=2).template.build(Setup()).maximise
        True
    """

    items: tuple[str, ...] = ()
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    learned: Arrays = field(default_factory=dict)
    files: Files = field(default_factory=NoFiles)
    dialect: Any = None


@dataclass(frozen=True)
class Outline:
    """A summary of an uploaded file that a template reads, such as a model's variables and constraints.

    The form shows it, and uses its names to find the matching columns of the data.
    """

    tables: Mapping[str, "pd.DataFrame"]  # by what one row is, such as "variable"
    names: Mapping[str, list[str]]  # by parameter: the names that its columns can have
    note: str
    missing: tuple[str, ...] = ()  # the options that the file leaves to the user


class Template(Options):
    """A kind of decision problem. Its fields are the keys of a study's `[problem]` table, and `build` makes its solver.

    Fields marked `Parameter` arrive in each batch if they are bound or predicted. Others are plain options.
    A parameter that has no default is required, unless it is predicted: then it takes the targets file's columns.
    Every field, `predict` too, needs a `title` and a `description`, which are its label and its help in the form.

    Attributes:
        name: What a study calls it, as in `template = "top_k"`.
        title: Its name in plain words, such as "Pick the best few".
        summary: A sentence or two for the form and the docs.
        display: How the pages show its decisions.
        same_items: Every instance must have the same items, and gets them in one order.
        schedules: An instance's items are the consecutive periods of one series.
        carries_over: Instances are the periods of a history, and each starts with what the last one left.
        stakes: The keys that say what a wrong prediction costs.
        follows_new_costs: New `stakes` can be weighed over a run's errors, without training it again.
        predict: The parameters that are unknown when deciding.

    Example:
        >>> from typing import Annotated
        >>> from pydantic import Field
        >>> from dflboard import Binding, Parameter, Template
        >>> class Workload(Template):
        ...     name, title, summary = "workload", "Share out hours", "Spend the hours where they pay most."
        ...     predict: tuple[str, ...] = Field(("pay",), title="Unknown", description="What to predict.")
        ...     pay: Annotated[Binding, Parameter(predictable=True), Field(title="Pay", description="Per hour.")]
        ...     hours: Annotated[Binding, Parameter(per="instance"), Field(title="Hours", description="In all.")]
        ...     def build(self, setup): ...  # returns a Problem
        >>> Workload(pay="earned", hours="open_hours").known_columns()
        ['open_hours']
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    display: ClassVar[Display] = Display()
    same_items: ClassVar[bool] = False
    schedules: ClassVar[bool] = False
    carries_over: ClassVar[bool] = False
    stakes: ClassVar[tuple[str, ...]] = ()
    follows_new_costs: ClassVar[bool] = True

    predict: tuple[str, ...] = Field(title=_PREDICT_TITLE, description=_PREDICT_MEANING)

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return cls.marked(Parameter)

    @classmethod
    def outline(cls, files: Files, name: str) -> Outline | None:
        """Summarise the uploaded file `name`, such as a model, for the form. None if there is nothing to show."""
        return None

    @abstractmethod
    def build(self, setup: Setup) -> Problem:
        """Make a new `Problem` from these options and `setup`. It shares no solver state with any other."""

    def instance_size(self, files: Files) -> int | None:
        """Return how many periods an instance must have, such as a day's 24 hours, or None if any number will do.

        A history's days or weeks of another length are left out.
        """
        return None

    def entry_names(self, files: Files, parameter: str) -> tuple[str, ...]:
        """Return the names that the template or its file gives to a predicted parameter's columns, or ().

        They are, for example, the offers or a model's variables.
        """
        return self.alternatives(parameter)

    def for_history(self) -> "Template":
        """Return the template to use when the data is a history, which predicts one number per item.

        For most templates that is `self`.
        """
        return self

    def resolved(self, truth: Callable[[], Parameters]) -> Self:
        """Return this template with the defaults that depend on the data, such as a pack size, filled in.

        Calling `truth` loads the true parameters of all the instances.
        """
        return self

    def learn(self, train: Parameters) -> Arrays:
        """Constants that the problem takes from the training part, such as a covariance."""
        return {}

    @property
    def linear(self) -> bool:
        """Whether one parameter is predicted, and it is the coefficients of a linear objective."""
        return False

    @property
    def two_stage(self) -> bool:
        """Whether the outcome is not linear in the unknowns, and `Problem.model` takes many scenarios."""
        return False

    @property
    def corrects(self) -> bool:
        """Whether a decision can turn out infeasible, and is then corrected at a penalty."""
        return False

    @property
    def has_model(self) -> bool:
        """Whether the problem implements `Problem.model`, the Pyomo model from which constraints can be read."""
        return True

    @property
    def relaxes(self) -> bool:
        """Whether the problem implements `Problem.relax`, a smooth version of solving that gives gradients."""
        return False

    @property
    def separable(self) -> bool:
        """Whether a decision stays valid for the remaining items when a few items are left out of its instance."""
        return False

    @property
    def scenario_counts(self) -> tuple[int, ...]:
        """The numbers of scenarios that SAA tries by default. A slow template has a shorter list."""
        return (1, 5, 10, 25, 50, 100)

    @property
    def limit(self) -> str | None:
        """Return the name of the parameter that is the budget or capacity, or None unless it is set to one number."""
        limits = (name for name, parameter in self.parameters().items() if parameter.limit)
        return next((name for name in limits if is_number(getattr(self, name))), None)

    def alternatives(self, parameter: str) -> tuple[str, ...]:
        """Return the offers' names if this parameter has a number per offer, and otherwise ()."""
        return ()

    @property
    def flags_file(self) -> str | None:
        """Return the name of the file that marks sell-outs, if any. It has a row per item and a column per date.

        A cell is 0 where the item was sold out.
        """
        return None

    def cost_of_error(self, known: Parameters) -> Floats:
        """Return the numbers that set each item's best safety margin, (items, numbers).

        By default there is a column for each option in `stakes` that is given. A template may reduce them to
        one ratio, such as underage over overage.
        """
        given = [key for key in self.stakes if getattr(self, key) is not None]
        return np.column_stack(
            [
                known.by_item(key) if key in known else np.full(known.offsets[-1], getattr(self, key))
                for key in given
            ]
        )

    def bound_to(self, name: str) -> Any:
        """Return what the study gives for a parameter: a number, a column's name, a tuple, a dict or None.

        A tuple is in the order of the parameter's `alternatives`, if it has any.
        """
        return getattr(self, name)

    def bound_columns(self, name: str) -> tuple[str, ...]:
        """Return the names of the data's columns that the study gives for a parameter, or () if it names none."""
        bound = self.bound_to(name)
        return tuple(
            entry for entry in (bound if isinstance(bound, tuple) else (bound,)) if isinstance(entry, str)
        )

    def known_columns(self) -> list[str]:
        """The columns of the parameters that are known when deciding."""
        known = [
            name
            for name, mark in self.parameters().items()
            if name not in self.predict and not mark.hindsight
        ]
        return [column for name in known for column in self.bound_columns(name)]

    def changed(self, setting: Mapping[str, Any]) -> Self:
        """Return a validated copy of this template, with the options in `setting` replaced."""
        return self.model_validate(dict(self) | dict(setting))

    @field_validator("predict", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return one_or_many(given)

    @model_validator(mode="before")
    @classmethod
    def _leave_predicted_unbound(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        predicted = one_or_many(given.get("predict", cls.model_fields["predict"].default))
        if not isinstance(predicted, list | tuple):
            return given
        # If `predict` is misspelt, that is the fault to report, and not the parameter that it was meant to excuse.
        misspelt = any(name not in list(cls.parameters()) for name in predicted)
        excused = (
            name
            for name, mark in cls.parameters().items()
            if name in predicted or (misspelt and mark.predictable)
        )
        return dict.fromkeys(excused) | given

    @model_validator(mode="after")
    def _check_predicted(self) -> Self:
        allowed = [name for name, parameter in self.parameters().items() if parameter.predictable]
        if (
            not self.predict
            or not set(self.predict) <= set(allowed)
            or len(set(self.predict)) < len(self.predict)
        ):
            choices = [part for name in allowed for part in (Key(name), ", ")]
            raise OptionError(Key("predict"), " must name one or more of ", *choices, "each once")
        for name in self.parameters():
            if (
                getattr(self, name) is None
                and name not in self.predict
                and type(self).model_fields[name].is_required()
            ):
                raise OptionError(Key(name), " is missing: give a number or a column", code="missing_option")
        return self


def predicted_alternatives(template: Template) -> tuple[str, ...]:
    """Return the names of the offers for which a predictor gives a number each, or () if there are none.

    In a trial they are the arms other than the control.
    """
    return tuple(one for name in template.predict for one in template.alternatives(name))
