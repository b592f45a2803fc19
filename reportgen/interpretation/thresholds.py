"""The thresholds that a report quotes, read from the code that applies them."""

from reportgen.diagnostics import base, cooks_distance
from reportgen.models import standard_errors
lazy from reportgen.diagnostics.collinearity import CONCERN_VIF, VIOLATION_VIF
lazy from reportgen.models.glm.logistic import MIN_EVENTS_PER_COEFFICIENT
lazy from reportgen.models.glm.standard_errors import MAX_DISPERSION, OVERDISPERSION_ALPHA
lazy from reportgen.models.mixed.standard_errors import SELECTION_ALPHA


class Thresholds:
    """Threshold values. Properties defer the import of modules that most reports do not need."""

    concern_p = base.SIGNIFICANCE_LEVEL
    shared_concern_p = base.SHARED_SIGNIFICANCE_LEVEL
    violation_p = base.VIOLATION_SIGNIFICANCE_LEVEL
    max_spread_ratio = base.MAX_SPREAD_RATIO
    decisive_cooks_distance = cooks_distance.VIOLATION_COOKS_DISTANCE
    unequal_variance_p = standard_errors.HETEROSCEDASTICITY_ALPHA
    unbalanced_ratio = standard_errors.MAX_GROUP_SIZE_RATIO

    @property
    def concern_vif(self) -> float:
        return CONCERN_VIF

    @property
    def mixed_robust_p(self) -> float:
        return SELECTION_ALPHA

    @property
    def violation_vif(self) -> float:
        return VIOLATION_VIF

    @property
    def min_events_per_coefficient(self) -> int:
        return MIN_EVENTS_PER_COEFFICIENT

    @property
    def overdispersion_p(self) -> float:
        return OVERDISPERSION_ALPHA

    @property
    def max_dispersion(self) -> float:
        return MAX_DISPERSION
