"""Options of the mediation model."""

from typing import Annotated, Literal, override

from pydantic import BeforeValidator, Field

from reportgen.config.models.base import SANDWICH_ERROR_TYPES, ModelOptions
from reportgen.config.section import NonEmptyStr, ensure_list

MAX_MEDIATOR_COUNT = 4


class MediationOptions(ModelOptions):
    type: Literal["mediation"]
    """Splits one predictor's effect into a direct part and a part through mediators."""
    mediator: Annotated[
        tuple[NonEmptyStr, ...],
        Field(min_length=1, max_length=MAX_MEDIATOR_COUNT),
        BeforeValidator(ensure_list),
    ]
    """The numeric column through which the effect may pass, or a list of them in parallel."""
    resamples: Annotated[int, Field(ge=1_000, le=100_000)] = 5_000
    """The number of bootstrap resamples."""
    seed: Annotated[int, Field(ge=0)] = 0
    """The seed of the bootstrap."""

    standard_error_types = SANDWICH_ERROR_TYPES

    @property
    @override
    def mediators(self) -> tuple[str, ...]:
        return self.mediator
