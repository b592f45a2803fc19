"""Options of the censored (Tobit) regression model."""

from typing import Literal, Self

from pydantic import FiniteFloat, model_validator

from reportgen.config.models.base import ModelOptions


class TobitOptions(ModelOptions):
    type: Literal["tobit"]
    """For a response that piles up at a ceiling or a floor, such as a detection limit."""
    lower: FiniteFloat | None = None
    """The floor. A row with this value is only known to be at or below it."""
    upper: FiniteFloat | None = None
    """The ceiling. A row with this value is only known to be at or above it."""

    supported_keys = frozenset(
        {"cluster", "interactions", "null_slope", "order", "predict", "sums_of_squares"}
    )

    @model_validator(mode="after")
    def _validate_limits(self) -> Self:
        if self.lower is None and self.upper is None:
            raise ValueError("tobit needs `lower`, `upper` or both, as in {type: tobit, upper: 20}")
        if self.lower is not None and self.upper is not None and self.lower >= self.upper:
            raise ValueError(f"`lower` ({self.lower:g}) must be below `upper` ({self.upper:g})")
        return self
