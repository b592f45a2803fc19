"""How the estimates of single-predictor models compare with those of the full model."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis import Analysis
from reportgen.data.factors import Variable
from reportgen.models.base import Coefficient, ModelFit
from reportgen.stats.design import Term
from reportgen.stats.inference import Estimate, HypothesisTest, is_significant
from reportgen.stats.reference_contrasts import get_regressor_step

type AdjustmentChange = Literal["unadjusted_only", "adjusted_only", "reversed"]


@dataclass(frozen=True)
class UnadjustedRow:
    """One coefficient per its step. Under a link function, the estimates are ratios."""

    coefficient: Coefficient
    unadjusted: Estimate
    adjusted: Estimate | None
    """None for a predictor in an interaction, which has no single adjusted effect."""


def build_unadjusted_rows(analysis: Analysis) -> list[UnadjustedRow]:
    """Return a row for each coefficient of `analysis.unadjusted_fits`, except the intercepts."""
    adjusted = {coefficient.key: coefficient for coefficient in analysis.fit.coefficients}

    def scale_coefficient(coefficient: Coefficient) -> Estimate:
        value = coefficient.value.scale_by(get_regressor_step(coefficient.regressor))
        return value.to_ratio() if analysis.fit.link else value

    return [
        UnadjustedRow(
            coefficient,
            scale_coefficient(coefficient),
            None
            if _is_moderated(analysis.fit, x)
            else scale_coefficient(adjusted[coefficient.key]),
        )
        for x, fit in analysis.unadjusted_fits.items()
        for coefficient in _select_coefficients(fit, x)
    ]


def find_adjustment_changes(analysis: Analysis) -> dict[AdjustmentChange, list[Variable]]:
    """Return the predictors whose significance or direction differs once they are adjusted."""
    changes: dict[AdjustmentChange, list[Variable]] = {}
    for variable, unadjusted_fit in analysis.unadjusted_fits.items():
        if variable in analysis.fit.sample.covariates or _is_moderated(analysis.fit, variable):
            continue
        fits = unadjusted_fit, analysis.fit
        tests = [_get_test(fit, variable) for fit in fits]
        if not all(tests):
            continue
        before, after = (is_significant(test, analysis.config.alpha) for test in tests)
        signs = {_select_coefficients(fit, variable)[0].value.estimate > 0 for fit in fits}
        if before != after:
            changes.setdefault("unadjusted_only" if before else "adjusted_only", []).append(
                variable
            )
        elif before and len(signs) > 1 and Term((variable,)).df == 1:
            changes.setdefault("reversed", []).append(variable)
    return changes


def _is_moderated(fit: ModelFit, variable: Variable) -> bool:
    return any(Term((variable,)).is_marginal_to(tested.term) for tested in fit.terms)


def _select_coefficients(fit: ModelFit, variable: Variable) -> list[Coefficient]:
    return [c for c in fit.coefficients if c.regressor and c.regressor.term == Term((variable,))]


def _get_test(fit: ModelFit, variable: Variable) -> HypothesisTest | None:
    """Return the test of the only coefficient of `variable`, else the joint test of its term."""
    first, *others = _select_coefficients(fit, variable)
    if not others:
        return first.value.test
    return next(tested.test for tested in fit.terms if tested.term == Term((variable,)))
