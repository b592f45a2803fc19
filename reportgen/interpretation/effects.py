"""Convert a slope to an effect in the original units, or in percent for log transforms."""

import math
from dataclasses import dataclass, replace

from reportgen.data.variables import NumericVariable
from reportgen.stats.inference import Estimate
from reportgen.stats.reference_contrasts import get_effect_step, is_indicator

# Below Cohen's (1988) bound for a small effect, as a fraction of variance.
MAX_SMALL_VARIANCE_FRACTION = 0.01


@dataclass(frozen=True)
class Effect:
    predictor: NumericVariable
    slope: Estimate
    is_significant: bool
    is_increasing: bool
    """Whether the response increases with the predictor, both in original units."""
    per: float
    """The predictor increment for `change`: in units, or in percent for a log."""
    change: Estimate | None
    """In response units, or in percent for a log. None if it varies with the predictor."""
    exponent: Estimate | None
    ratio: Estimate | None
    """A percentage change as a factor."""

    @property
    def is_indicator(self) -> bool:
        """Whether the predictor is a unitless 0/1 indicator."""
        return is_indicator(self.predictor)

    @property
    def coefficient(self) -> Estimate:
        """The slope as the tables give it: for `per` units, unless the predictor is transformed."""
        x = self.predictor
        step = 1 if x.is_transformed or x.degree > 1 else self.per
        precision = self.slope.shared_precision
        return replace(self.slope.scale_by(step), shared_precision=precision and precision * step)

    @property
    def magnitude(self) -> Estimate | None:
        """The magnitude of `change`, to follow a word such as "decrease"."""
        return self.change and self.change.scale_by(1 if self.is_increasing else -1)


def compute_effect(
    predictor: NumericVariable, response: NumericVariable, slope: Estimate, alpha: float
) -> Effect:
    """Return the effect of `predictor` on `response` for `slope`, tested at `alpha`."""
    x, y = predictor.transform, response.transform
    per = get_effect_step(predictor)
    change = exponent = ratio = None
    if all(v.transform.log_of_base or not v.is_transformed for v in (predictor, response)):
        change = slope.scale_by(math.log1p(per / 100) / x.log_of_base if x.log_of_base else per)
        if y.log_of_base:
            log_change = change.scale_by(y.log_of_base)
            change, ratio = log_change.to_percent_change(), log_change.to_ratio()
        if x.log_of_base and y.log_of_base and y.name != "logit":
            exponent = slope.scale_by(y.log_of_base / x.log_of_base)
    is_increasing = (slope.estimate > 0) == (x.is_increasing == y.is_increasing)
    excludes_zero = slope.excludes_zero(alpha)
    return Effect(predictor, slope, excludes_zero, is_increasing, per, change, exponent, ratio)
