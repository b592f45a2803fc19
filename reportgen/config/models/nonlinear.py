"""Options of the nonlinear model."""

from typing import Literal, Self

from pydantic import Field, model_validator

from reportgen.config.models.base import SANDWICH_ERROR_TYPES, ModelOptions
from reportgen.config.section import NonEmptyStr

CurveName = Literal[
    "michaelis_menten",
    "logistic",
    "dose_response",
    "gompertz",
    "von_bertalanffy",
    "asymptotic",
    "exponential",
    "power",
]


class NonlinearOptions(ModelOptions):
    type: Literal["nonlinear"]
    """A curve, by nonlinear least squares."""
    curve: CurveName | None = None
    """A curve that finds its own starting values."""
    expression: NonEmptyStr | None = None
    """In place of `curve`: your own formula, such as a * x / (b + x)."""
    start: dict[str, float] = Field(default_factory=dict)
    """A rough value for each parameter."""

    supported_keys = frozenset({"cluster", "order", "predict", "purpose"})
    standard_error_types = SANDWICH_ERROR_TYPES
    predictor_type = "numeric"

    @model_validator(mode="after")
    def _validate_curve_or_expression(self) -> Self:
        if self.curve and self.expression:
            raise ValueError("give either `curve` or `expression`, not both")
        if not (self.curve or self.expression):
            raise ValueError(
                "say which curve, as in {type: nonlinear, curve: logistic}, or give an `expression`"
            )
        return self
