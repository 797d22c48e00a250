"""The optional sections of a study, which record what its user set up."""

from typing import Annotated

from pydantic import Field

from classifier import limits
from classifier.schema import Name, Section, Use

Seed = Annotated[int, Field(ge=0, le=2**32 - 1)]


class Side(Section):
    """One of the two compared designs: a named design, less some tests, with some sensors swapped."""

    design: Name | None = None
    without: tuple[Name, ...] = ()
    swaps: dict[Name, Use] = Field(default_factory=dict)


class Comparison(Section):
    a: Side = Side()
    b: Side = Side()

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.a, self.b


class Simulation(Section):
    runs: Annotated[int, Field(ge=1, le=limits.RUNS)] = 500
    seed: Seed = 0
    margin: Annotated[float, Field(ge=1e-6, le=0.5)] = 0.012
    confidence: Annotated[float, Field(ge=0.5, le=0.9999)] = 0.9
