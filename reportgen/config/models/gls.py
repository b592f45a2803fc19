"""Options of generalised least squares."""

from typing import Literal, Self

from pydantic import Field, model_validator

from reportgen.config.models.base import FAMILY_KEYS, ColumnRequirement, ModelOptions
from reportgen.config.section import ConfigSection, NonEmptyStr

FITTED = "fitted"


class VarianceOptions(ConfigSection):
    fixed: NonEmptyStr | None = None
    """A column to which the variance is proportional."""
    power: NonEmptyStr | None = None
    """A column, or `fitted`: the standard deviation goes as a power of its absolute value."""
    exp: NonEmptyStr | None = None
    """A column, or `fitted`: the standard deviation changes exponentially with it."""
    const_power: NonEmptyStr | None = None
    """A column: the standard deviation goes as a constant plus a power of its absolute value."""
    ident: NonEmptyStr | None = None
    """A column of groups, each with its own standard deviation."""

    @property
    def columns(self) -> dict[str, str | None]:
        """The column name for each variance function. None denotes the fitted values."""
        return {
            kind: None if kind in ("power", "exp") and name.casefold() == FITTED else name
            for kind, name in self.model_dump(exclude_none=True).items()
        }


class GlsOptions(ModelOptions):
    type: Literal["gls"]
    """A linear model whose errors have unequal variances, serial correlation or both."""
    variance: VarianceOptions = Field(default_factory=VarianceOptions)
    """How the spread changes. Several structures multiply."""
    correlation: Literal["ar1"] | None = None
    """`ar1` correlates each error with the one before it in `order`."""

    supported_keys = FAMILY_KEYS - {"blocks", "unadjusted"}
    supports_box_cox = True

    @model_validator(mode="after")
    def _validate_error_structure(self) -> Self:
        if not self.variance.columns and not self.correlation:
            raise ValueError(
                "gls needs `variance` or `correlation`, as in "
                "{type: gls, variance: {power: fitted}} or {type: gls, correlation: ar1}"
            )
        return self

    def get_required_columns(self) -> dict[str, ColumnRequirement]:
        return {
            kind: ColumnRequirement(
                name,
                "categorical" if kind == "ident" else "numeric",
                ("model", "variance", kind),
                shows_levels=True,
            )
            for kind, name in self.variance.columns.items()
            if name
        }
