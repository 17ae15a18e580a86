"""The user's own torch module as a predictor. Like ours, it maps standardised inputs to standardised targets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from core.arrays import Arrays, Floats, prefixed, unprefixed
from core.data.instances import Features
from core.data.task import DivergenceError, Task
from core.errors import InputError
from core.library.user_input import dense_inputs, user_code
from core.predictors.descent import BATCH_ROWS, Gradient, Schedule, batches
from core.predictors.learner import Adam
from core.predictors.policy import Model
from core.predictors.predictor import GradientPredictor
from core.predictors.scaling import Scaling
from core.predictors.torch_bridge import as_array, as_tensor, attach_gradient


@dataclass(frozen=True)
class TorchModel(Model):
    """The user's torch module behind the `Model` interface."""

    module: torch.nn.Module
    inputs: int  # the numbers, then a column of 0 and 1 for each level of a category

    def forward(self, features: Features, rows: slice = slice(None)) -> torch.Tensor:
        inputs = as_tensor(dense_inputs(features, rows), like=next(self.module.parameters()))
        with user_code("Your network"):
            outputs = self.module(inputs)
        wanted, shape = (len(inputs), len(self.centre)), tuple(getattr(outputs, "shape", ()))
        if shape != wanted:
            raise InputError(
                f"Your network must turn inputs of the shape {tuple(inputs.shape)} into a tensor of the shape "
                f"{wanted}, but it returned {shape or type(outputs).__name__}.",
                code="own_code",
            )
        return outputs

    def standardised(self, features: Features) -> Floats:
        self.module.eval()
        starts = range(0, len(features.numbers), BATCH_ROWS)
        with torch.no_grad():
            return np.vstack([as_array(self.forward(features, slice(at, at + BATCH_ROWS))) for at in starts])

    def gradient_in(self, weights: list[torch.Tensor], batch: Task, gradient: Gradient) -> Floats:
        """Backpropagate a batch's loss to the module's `weights`, and return the gradient as one flat array.

        `gradient` is the function that gives the loss's gradient in the predictions.
        """
        outputs = self.forward(batch.features)
        predictions = self.in_units(as_array(outputs), batch.features)
        if not np.isfinite(predictions).all():
            raise DivergenceError
        loss = attach_gradient(
            outputs, gradient(batch, predictions) * self.scale * batch.features.transform.size
        )
        with user_code("Your network"):
            found = torch.autograd.grad(loss, weights, materialize_grads=True)
        return as_array(torch.cat([one.ravel() for one in found]))

    def arrays(self) -> Arrays:
        state = {name: as_array(tensor) for name, tensor in self.module.state_dict().items()}
        return prefixed("module.", state) | {
            "centre": self.centre,
            "scale": self.scale,
            "inputs": np.array(self.inputs),
        }


class OwnNetwork(GradientPredictor):
    name = "module"
    title = "your own network"
    summary = "A torch module of your own."
    model = TorchModel

    build: Callable[[int, int], Any] = Field(
        title="Network", description="(inputs, outputs) -> a torch module."
    )

    def untrained(self, train: Task, rng: np.random.Generator) -> TorchModel:
        scaling, inputs = Scaling.for_model(train), train.features.numbers.shape[1] + train.features.levels
        return TorchModel(
            scaling.centre, scaling.scale, self._module(inputs, len(scaling.centre), rng), inputs
        )

    def descend(
        self, start: Model, train: Task, gradient: Gradient, schedule: Schedule, rng: np.random.Generator
    ) -> Iterator[Model]:
        assert isinstance(start, TorchModel)
        model = replace(start, module=deepcopy(start.module).train())
        weights = _trainable(model.module)
        adam = Adam(as_array(parameters_to_vector(weights)), schedule.learning_rate)
        while True:
            snapshot = deepcopy(model.module)
            _assign(_trainable(snapshot), adam.average if schedule.averaging else adam.values)
            yield replace(start, module=snapshot)
            with _seeded(rng), torch.enable_grad():
                for batch in batches(train, schedule.batch_size, rng):
                    adam.step(model.gradient_in(weights, batch, gradient))
                    _assign(weights, adam.values)

    def restore(self, arrays: Arrays) -> TorchModel:
        centre, inputs = arrays["centre"], int(arrays["inputs"])
        module = self._module(inputs, len(centre), np.random.default_rng(0))
        module.load_state_dict(
            {name: torch.tensor(one) for name, one in unprefixed("module.", arrays).items()}
        )
        return TorchModel(centre, arrays["scale"], module, inputs)

    def _module(self, inputs: int, outputs: int, rng: np.random.Generator) -> torch.nn.Module:
        """Build the user's module, or copy a ready-made one so that every run starts from its weights."""
        with _seeded(rng), user_code(f"Your predictor, called with ({inputs}, {outputs}),"):
            module = deepcopy(
                self.build if isinstance(self.build, torch.nn.Module) else self.build(inputs, outputs)
            )
        if not isinstance(module, torch.nn.Module):
            raise InputError(
                f"Your predictor must return a torch.nn.Module, not this {type(module).__name__}.",
                code="own_code",
            )
        if not (weights := _trainable(module)):
            raise InputError(
                "Your network has no weights to train: none of its parameters requires a gradient.",
                code="own_code",
            )
        # A lazy layer gets its weights when it is first called.
        if any(map(torch.nn.parameter.is_lazy, weights)):
            with _seeded(rng), user_code("Your network"), torch.no_grad():
                module.eval()(torch.zeros(2, inputs, dtype=weights[0].dtype, device=weights[0].device))
        return module


@contextmanager
def _seeded(rng: np.random.Generator) -> Iterator[None]:
    """Seed torch from the run's generator for the length of a block, and then restore the caller's state."""
    with torch.random.fork_rng():
        torch.manual_seed(rng.integers(2**63))
        yield


def _trainable(module: torch.nn.Module) -> list[torch.Tensor]:
    return [one for one in module.parameters() if one.requires_grad]


def _assign(weights: list[torch.Tensor], values: Floats) -> None:
    vector_to_parameters(weights[0].new_tensor(values), weights)
