"""The user's own LP or MILP, with some objective coefficients and right-hand sides taken from the data."""

from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, ModelWrapValidatorHandler, field_validator, model_validator

from core.arrays import Arrays
from core.errors import Key, OptionError
from core.options import File
from core.problems.batch import Parameters
from core.problems.binding import Binding, Parameter
from core.problems.custom.description import describe
from core.problems.files import Files
from core.problems.problem import Problem
from core.problems.template import Outline, Setup, Template, predicting

__all__ = ["Custom", "describe"]


def _either_spelling(given: Any) -> Any:
    return given.lower().replace("ize", "ise") if isinstance(given, str) else given


Sense: TypeAlias = Annotated[Literal["minimise", "maximise"], BeforeValidator(_either_spelling)]


class Custom(Template):
    name = "custom"
    title = "Use your own model"
    summary = (
        "Upload a linear or mixed-integer model as an .lp or .mps file. Columns named after its variables give "
        "objective coefficients, and columns named after its rows give right-hand sides. Or one column gives "
        "them for an indexed variable or row, with a member for each item or period."
    )
    same_items = True
    stakes = ("penalty",)
    scenario_counts: ClassVar[tuple[int, ...]] = (1, 5, 10, 25)

    predict: tuple[str, ...] = predicting("objective")
    model: Annotated[str, File("lp", "mps"), Field(title="Model", description="An .lp or .mps file.")]
    objective: Annotated[
        Binding,
        Parameter(predictable=True, hints=("objective", "value", "cost", "profit")),
        Field(
            title="Objective coefficients",
            description="A column for each variable, under its name. Or one column, if the items are the variables.",
        ),
    ] = None
    objective_family: str | None = Field(
        None,
        title="Indexed variable",
        description="Such as net, for net(0), net(1) and so on. Its members take the items' coefficients in order.",
    )
    rhs: Annotated[
        Binding,
        Parameter(per="instance", several=True, predictable=True),
        Field(title="Right-hand sides", description="A column for each row of the model, under its name."),
    ] = None
    rhs_family: str | None = Field(
        None,
        title="Indexed row",
        description="Such as need, for need(0), need(1) and so on. Its members take the items' sides in order.",
    )
    penalty: Annotated[
        Binding,
        Parameter(per="instance", least=0, hints=("penalty",)),
        Field(
            title="Penalty",
            description="The cost of each unit by which a row with a predicted right-hand side is violated.",
        ),
    ] = None
    sense: Sense | None = Field(
        None, title="Goal", description="Whether to minimise or maximise. By default, what the file says."
    )

    @classmethod
    def outline(cls, files: Files, name: str) -> Outline:
        variables, rows, sense = describe(files, name)
        tables = {"variable": variables, "row": rows}
        names = {"objective": list(variables["name"]), "rhs": list(rows["name"])}
        if sense:
            return Outline(tables, names, f"The file says to {sense}.")
        note = "The file does not say whether to minimise or maximise. Choose the goal below."
        return Outline(tables, names, note, missing=("sense",))

    def instance_size(self, files: Files) -> int | None:
        from core.problems.custom.families import members
        from core.problems.custom.reading import read_model

        for key, family in (("objective", self.objective_family), ("rhs", self.rhs_family)):
            if family:
                return len(members(read_model(files, self.model), key, family))
        return None

    def entry_names(self, files: Files, parameter: str) -> tuple[str, ...]:
        indexed = getattr(self, f"{parameter}_family")
        return () if indexed else tuple(self.outline(files, self.model).names[parameter])

    def for_history(self) -> Template:
        return RowPerItem.model_validate(dict(self)) if self.corrects else self

    def learn(self, train: Parameters) -> Arrays:
        """Return the mean of each predicted parameter over the training part, and a few samples of every parameter.

        If a prediction makes the model infeasible or unbounded, the decision is made for this mean instead.
        The samples choose the solver.
        """
        from core.problems.custom.problem import samples_of

        means = {name: train.mean(name) for name in self.predict if name in train}
        means = {name: mean[None] if name in train.per_instance else mean for name, mean in means.items()}
        return {**means, **samples_of(train)}

    def build(self, setup: Setup) -> Problem:
        from core.problems.custom.matching import matched_model
        from core.problems.custom.problem import CustomProblem

        variables = setup.items if self.objective is not None or "objective" in self.predict else ()
        rows = setup.items if self.parameters()["rhs"].per == "item" else setup.columns.get("rhs", ())
        families = self.objective_family, self.rhs_family
        linear = matched_model(setup.files, self.model, self.sense, variables, rows, *families)
        return CustomProblem(linear, len(variables), len(rows) if self.corrects else 0, setup.learned)

    @property
    def linear(self) -> bool:
        return not self.corrects

    @property
    def two_stage(self) -> bool:
        return self.corrects

    @property
    def corrects(self) -> bool:
        return "rhs" in self.predict

    @field_validator("objective", "rhs")
    @classmethod
    def _columns_only(cls, given: Any) -> Any:
        if given is None or isinstance(given[0] if isinstance(given, tuple) else given, str):
            return given
        raise ValueError(
            "must name columns, since they are matched to the model by name. Put numbers in the model"
        )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key, family in (("objective", self.objective_family), ("rhs", self.rhs_family)):
            if family and getattr(self, key) is None and key not in self.predict:
                raise OptionError(
                    Key(key),
                    f" is missing: name the column that gives the numbers for '{family}'",
                    code="missing_option",
                )
        if self.corrects and self.penalty is None:
            raise OptionError(
                Key("penalty"),
                " is missing: give the cost of each unit by which a predicted row is violated",
                code="missing_option",
            )
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _read_families(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> "Custom":
        """Expand a short form: `rhs = { need = "arrivals" }` means `rhs = "arrivals"` and `rhs_family = "need"`."""
        if not isinstance(given, dict):
            return validate(given)
        for key in ("objective", "rhs"):
            if isinstance(table := given.get(key), dict):
                if len(table) != 1:
                    message = 'name one indexed variable or row, and its column, such as { net = "price" }'
                    raise OptionError(message, at=(key,))
                ((family, column),) = table.items()
                given = given | {key: column, f"{key}_family": family}
        if given.get("rhs_family") and cls is Custom:
            return RowPerItem.model_validate(given if "objective" in given else {"predict": "rhs"} | given)
        return validate(given)


class RowPerItem(Custom):
    """The custom template where each item, such as a product or an hour, gives one constraint's right-hand side."""

    rhs: Annotated[
        Binding,
        Parameter(predictable=True),
        Field(
            title="Right-hand sides", description="The column that gives each item's row its right-hand side."
        ),
    ] = None
