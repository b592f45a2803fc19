"""Options of the linear model and of correlation."""

from typing import Literal

from reportgen.config.models.base import (
    FAMILY_KEYS,
    SANDWICH_ERROR_TYPES,
    ColumnRequirement,
    ModelOptions,
)
from reportgen.config.section import NonEmptyStr


class LinearOptions(ModelOptions):
    type: Literal["linear"] = "linear"
    """Least squares: regression, polynomials, ANOVA and ANCOVA."""

    supported_keys = FAMILY_KEYS
    standard_error_types = (*SANDWICH_ERROR_TYPES, "welch")
    supported_weight_types = frozenset({"precision", "sampling"})
    supports_box_cox = True


class CorrelationOptions(ModelOptions):
    type: Literal["correlation"]
    """Every pair of the response and the predictors, on the rows that have both."""
    method: Literal["pearson", "spearman", "kendall"] = "pearson"
    """Which coefficient."""
    colour: NonEmptyStr | None = None
    """A column of groups by which to colour the pairs plot."""

    predictor_type = "numeric"
    uses_pairwise_deletion = True

    @property
    def uses_only_ranks(self) -> bool:
        return self.method != "pearson"

    def get_required_columns(self) -> dict[str, ColumnRequirement]:
        if self.colour is None:
            return {}
        return {
            "colour": ColumnRequirement(
                self.colour,
                "categorical",
                ("model", "colour"),
                drops_missing_rows=False,
                shows_levels=True,
            )
        }
