"""Options of the additive model."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.config.models.base import ModelOptions
from reportgen.config.section import NonEmptyStr, OneOrMore

MAX_BASIS_DIMENSION = 40


class GamOptions(ModelOptions):
    type: Literal["gam"]
    """For curves that have no formula: the data choose how smooth each is."""
    smooth: OneOrMore[NonEmptyStr] = ()
    """The predictors to smooth. By default, every numeric one."""
    k: Annotated[int, Field(ge=4, le=MAX_BASIS_DIMENSION)] = 10
    """The size of each smooth's basis, which limits how much it can wiggle."""

    supported_keys = frozenset({"cluster", "interactions", "order", "predict", "purpose"})
