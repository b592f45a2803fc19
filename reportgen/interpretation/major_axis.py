"""Interpretation of a major axis regression. Significance is that of the correlation."""

from dataclasses import replace
from functools import cached_property

from reportgen.interpretation.effects import Effect, compute_effect
from reportgen.interpretation.line import LineInterpretation
from reportgen.models.base import ModelFit
from reportgen.models.major_axis import AxisFit
from reportgen.stats.inference import is_significant

# Below this correlation the choice of line matters more than the data do.
MAX_WEAK_CORRELATION = 0.5


class AxisInterpretation(LineInterpretation[AxisFit]):
    template = "models/axis.j2"

    @cached_property
    def effect(self) -> Effect:
        alpha = self.analysis.config.alpha
        effect = compute_effect(self.predictor, self.response, self.slope, alpha)
        return replace(effect, is_significant=is_significant(self.analysis.fit.overall, alpha))

    @property
    def residual_sd(self) -> float:
        residuals = self.analysis.fit.residuals
        return float(residuals.raw.std()) if residuals else 0

    @property
    def is_correlation_weak(self) -> bool:
        return self.fit.statistics["r2"] < MAX_WEAK_CORRELATION**2

    @property
    def has_common_scale(self) -> bool:
        """Whether x and y are known to share a scale: the same log, or unit and transform."""
        x, y = self.predictor, self.response
        has_same_log = x.transform.log_of_base and x.transform is y.transform
        return bool(has_same_log or (x.unit and x.unit == y.unit and x.transform is y.transform))

    def _list_conclusions(self, fit: ModelFit) -> list[int]:
        is_related = fit.is_perfect_fit or is_significant(fit.overall, self.analysis.config.alpha)
        return [is_related * (1 if fit.coefficients[-1].value.estimate > 0 else -1)]
