"""Simpson's paradox: a significant effect that has the opposite sign within unused groups."""

from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.config.schema import ReportConfig
from reportgen.config.snippets import apply_config_changes
from reportgen.data.preparation.sample_builder import build_sample
from reportgen.errors import ReportError
from reportgen.families import fit_model
from reportgen.models.base import Coefficient, ModelFit
from reportgen.refitting.groupings import ResidualGrouping
from reportgen.refitting.remedies.alternatives import build_factor_remedy
from reportgen.refitting.remedies.evaluator import Remedy
from reportgen.stats.inference import Estimate


@dataclass(frozen=True)
class Reversal:
    grouping: ResidualGrouping
    coefficient: Coefficient
    within_groups: Estimate
    """The same coefficient once `grouping` is in the model."""
    remedy: Remedy


def find_reversal(
    config: ReportConfig, fit: ModelFit, groupings: Iterable[ResidualGrouping]
) -> Reversal | None:
    """Refit with each of `groupings` that may reverse a sign, and return the first that does."""
    for grouping in groupings:
        if not grouping.reverses_sign:
            continue
        remedy = build_factor_remedy(fit.sample, grouping.column)
        try:
            refit_config = apply_config_changes(config, remedy.changes)
            refit = fit_model(build_sample(fit.sample.table, refit_config), refit_config)
        except ReportError:
            continue
        estimates = {coefficient.key: coefficient.value for coefficient in refit.coefficients}
        for coefficient in filter(lambda c: _has_one_direction(c, fit), fit.coefficients):
            before, after = coefficient.value, estimates.get(coefficient.key)
            if not after or before.estimate * after.estimate >= 0:
                continue
            if before.excludes_zero(config.alpha) and after.excludes_zero(config.alpha):
                return Reversal(grouping, coefficient, after, remedy)
    return None


def _has_one_direction(coefficient: Coefficient, fit: ModelFit) -> bool:
    """Return whether `coefficient` is the only one of a main effect that is in no interaction."""
    if not (coefficient.regressor and len(coefficient.regressor.components) == 1):
        return False
    term = coefficient.regressor.term
    return term.df == 1 and not any(term.is_marginal_to(other.term) for other in fit.terms)
