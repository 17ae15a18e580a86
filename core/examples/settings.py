"""The settings of the generators that simulate the examples' data."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from core.options import Options

Train = Annotated[int, Field(ge=10, le=100_000, description="The instances for training.")]
Test = Annotated[int, Field(ge=10, le=100_000, description="The instances for the test.")]
Degree = Annotated[
    int, Field(ge=1, le=12, description="The polynomial's degree. At 1 a straight line is right.")
]
Noise = Annotated[
    float, Field(ge=0, le=1, description="Each true value is off by up to this share of itself.")
]
Items = Annotated[int, Field(ge=2, le=1_000, description="The items to choose from.")]


class Settings(Options):
    """What can be set of an example's data. Real data has no settings."""

    def arguments(self) -> dict[str, Any]:
        """Return the keywords for the example's `data`."""
        return self.model_dump()

    def tables(self) -> dict[str, Any]:
        """Return the study's tables that follow from the settings."""
        return {}


class Simulation(Settings):
    """The settings of data that can be drawn anew."""

    seed: int = Field(0, ge=0, lt=2**31, description="Each seed draws other data.")


class Parts(Simulation):
    """The settings of a generator that takes the `sizes` of the three parts."""

    validation_share: ClassVar[float]  # of the training instances

    train: Train
    test: Test

    @property
    def sizes(self) -> tuple[int, int, int]:
        return self.train, max(round(self.train * self.validation_share), 10), self.test

    def arguments(self) -> dict[str, Any]:
        return self.model_dump(exclude={"train", "test"}) | {"sizes": self.sizes}


class Polynomial(Parts):
    """The settings of a generator that takes a number of `instances`, whose true values are a noisy polynomial."""

    split: ClassVar[dict[str, Any]] = {}

    degree: Degree
    noise: Noise = 0.5

    def arguments(self) -> dict[str, Any]:
        return self.model_dump(exclude={"train", "test"}) | {"instances": sum(self.sizes)}

    def tables(self) -> dict[str, Any]:
        return {"split": self.split | {"fractions": [size / sum(self.sizes) for size in self.sizes]}}


class SfgePolynomial(Polynomial):
    """The polynomial and the split of the SFGE paper."""

    validation_share = 1 / 8

    train: Train = 800
    test: Test = 100
    degree: Degree = 5
