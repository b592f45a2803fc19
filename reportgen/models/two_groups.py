"""A least-squares fit to two independent groups, restated as a difference between their means."""

from dataclasses import dataclass

import numpy as np

from reportgen.data.factors import Factor, Variable
from reportgen.models.base import ModelFit, SupportsContrasts
from reportgen.stats.effect_sizes import EffectSize, compute_cohens_d
from reportgen.stats.inference import Estimate


@dataclass(frozen=True, eq=False)
class TwoGroupComparison:
    factor: Factor
    difference: Estimate
    """The mean of the second level less that of the reference, on the model's scale."""
    effect_size: EffectSize


def compare_two_groups(fit: ModelFit, confidence: float) -> TwoGroupComparison | None:
    """Return the comparison, if `fit` is ordinary least squares on one predictor of two levels."""
    sample = fit.sample
    # Clusters or weights would invalidate the pooled SD and its interval.
    is_unweighted_ols = fit.error_components == frozenset() and not sample.extras
    if not (is_unweighted_ols and isinstance(fit, SupportsContrasts) and fit.design.intercept):
        return None
    if fit.is_perfect_fit or fit.null_slope or sample.is_weighted or fit.errors.kind == "cluster":
        return None
    if len(sample.predictors) > 1 or not (factor := _to_binary_factor(sample.predictors[0])):
        return None
    reference, other = (sample.response.values[factor.codes == code] for code in (0, 1))
    effect_size = compute_cohens_d(other, reference, confidence)
    if effect_size is None:
        return None
    return TwoGroupComparison(factor, fit.coefficients[-1].value, effect_size)


def _to_binary_factor(variable: Variable) -> Factor | None:
    """Return `variable` as a factor, if it has two levels or is a code such as 0/1 or 1/2."""
    if isinstance(variable, Factor):
        return variable if len(variable.levels) == 2 else None
    low = variable.raw.min()
    if variable.unit or variable.is_transformed or low not in (0, 1):
        return None
    if not np.isin(codes := variable.raw - low, (0, 1)).all():
        return None
    return Factor(variable.name, variable.label, codes, (f"{low:.0f}", f"{low + 1:.0f}"))
