"""The models that a method can train: `predictor = "mlp"` or `{ name = "mlp", hidden = [64] }`."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from core.errors import suggestion
from core.methods.method import Range
from core.options import Options


class Linear(Options):
    """A weighted sum of the inputs."""

    name: Literal["linear"] = "linear"


class Mlp(Options):
    """A small neural network, which can learn curves and interactions."""

    name: Literal["mlp"] = "mlp"
    hidden: tuple[Annotated[int, Field(ge=1, le=4_096)], ...] = Field(
        (64,), min_length=1, max_length=8, title="Hidden units", description="The width of each hidden layer."
    )


class Trees(Options):
    """Gradient-boosted trees, often the most accurate predictor on a table."""

    name: Literal["trees"] = "trees"
    rounds: int = Field(
        300, ge=1, le=10_000, title="Most trees", description="Fewer are kept if validation says so."
    )
    shrinkage: Annotated[float, Range(0.02, 0.3)] = Field(
        0.1, gt=0, le=1, title="Shrinkage", description="The share of each tree's correction that is applied."
    )
    leaves: Annotated[int, Range(4, 64)] = Field(
        15, ge=2, le=1_024, title="Leaves per tree", description="More leaves fit finer patterns, and noise."
    )
    leaf_rows: Annotated[int, Range(5, 100)] = Field(
        20, ge=1, title="Least rows per leaf", description="More rows give smoother predictions."
    )


def _one_of(*kinds: type[Options]) -> BeforeValidator:
    by_name = {kind.model_fields["name"].default: kind for kind in kinds}

    def read(given: Any) -> Any:
        options = dict(given) if isinstance(given, dict | Options) else {"name": given}
        name = options.get("name")
        if not isinstance(name, str):
            raise ValueError('give a name, such as "linear" or { name = "mlp", hidden = [64] }')
        if name == "trees" and name not in by_name:
            raise ValueError("this method needs a gradient, which trees lack. Choose 'linear' or 'mlp'")
        if name not in by_name:
            raise ValueError(f"unknown predictor '{name}'. {suggestion(name, by_name)}")
        return by_name[name].model_validate(options)

    return BeforeValidator(read)


Differentiable: TypeAlias = Annotated[Linear | Mlp, _one_of(Linear, Mlp)]
Predictor: TypeAlias = Annotated[Linear | Mlp | Trees, _one_of(Linear, Mlp, Trees)]
