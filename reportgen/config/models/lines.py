"""Options of the robust fits and of the lines for a predictor measured with error."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from reportgen.config.models.base import SANDWICH_ERROR_TYPES, ModelOptions


class BootstrapOptions(ModelOptions):
    resamples: Annotated[int, Field(ge=100, le=10_000)] = 500
    """How many bootstrap samples to draw."""
    seed: Annotated[int, Field(ge=0, le=2**32)] = 1
    """The same seed gives the same samples, and so the same intervals."""

    supported_keys = frozenset({"null_slope", "order", "predict"})
    min_resample_size: ClassVar[int] = 200
    """Enough for the spread of the estimates to shrink with the square root of the rows."""
    predictor_type = "numeric"


class TheilSenOptions(BootstrapOptions):
    type: Literal["theil_sen"]
    """The median of the slopes between all pairs of rows."""
    interval: Literal["sen", "bootstrap"] = "sen"
    """For the slope. The bootstrap allows for unequal variance."""


class SiegelOptions(BootstrapOptions):
    type: Literal["siegel"]
    """The median, over rows, of each row's median slope to the others."""


class LtsOptions(BootstrapOptions):
    type: Literal["lts"]
    """Least trimmed squares: the least-squares fit to the half of the rows that fits best."""

    supported_keys = BootstrapOptions.supported_keys | {"interactions", "intercept"}
    min_resample_size = 1_000


class HuberOptions(ModelOptions):
    type: Literal["huber"]
    """Least squares with less weight on the rows that lie far from the fit."""

    supported_keys = LtsOptions.supported_keys | {"cluster", "sums_of_squares"}
    standard_error_types = SANDWICH_ERROR_TYPES


class MajorAxisOptions(ModelOptions):
    type: Literal["major_axis", "standardised_major_axis"]
    """A line for two variables that both vary at random."""

    supported_keys = frozenset({"null_slope", "order"})
    predictor_type = "numeric"
