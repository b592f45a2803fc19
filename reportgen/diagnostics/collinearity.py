"""Collinearity of the predictors, by generalised variance inflation factors."""

from dataclasses import dataclass
from math import prod

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.data.factors import Factor
from reportgen.diagnostics.base import DiagnosticResult
from reportgen.diagnostics.runner import Diagnostic
from reportgen.models.base import SupportsContrasts
from reportgen.stats.design import Design, RegressorComponent, Term

# Applied to GVIF^(1/df), which for a term of one column is the ordinary VIF.
CONCERN_VIF, VIOLATION_VIF = 5, 10


@dataclass(frozen=True, kw_only=True)
class CollinearityResult(DiagnosticResult):
    gvif: dict[Term, float]
    """Fox and Monette's generalised variance inflation factor."""

    def get_adjusted_gvif(self, term: Term) -> float:
        return float(self.gvif[term] ** (1 / term.df))

    @property
    def ranked_terms(self) -> list[Term]:
        return sorted(self.gvif, key=self.get_adjusted_gvif, reverse=True)

    @property
    def collinear_terms(self) -> list[Term]:
        return [term for term in self.ranked_terms if self.get_adjusted_gvif(term) > CONCERN_VIF]

    def get_extra_results(self) -> dict[str, dict[str, object]]:
        return {"checks": {"vif": {term.key: vif for term, vif in self.gvif.items()}}}


def check_collinearity(fit: SupportsContrasts) -> DiagnosticResult:
    design = fit.design.unsmoothed
    correlations = _compute_correlations(design)
    inverse = np.linalg.pinv(correlations, rtol=0, hermitian=True)
    gvif = {}
    for term in design.terms:
        contrasts = design.build_term_contrasts([term])[:, design.intercept :]
        log_determinants = (
            np.linalg.slogdet(contrasts @ matrix @ contrasts.T).logabsdet
            for matrix in (correlations, inverse)
        )
        gvif[term] = float(np.exp(sum(log_determinants)))
    max_vif = max(vif ** (1 / term.df) for term, vif in gvif.items())
    if max_vif > VIOLATION_VIF:
        return CollinearityResult(level="violated", gvif=gvif)
    return CollinearityResult(level="concern" if max_vif > CONCERN_VIF else "ok", gvif=gvif)


def _has_several_predictors(fit: SupportsContrasts) -> bool:
    return len(fit.design.predictors) > 1


def _compute_correlations(design: Design) -> FloatArray:
    """Return the regressors' correlation matrix.

    Components are centred before they are multiplied, so that the coding adds no correlation.
    """
    values = {
        v.name: v.values if isinstance(v, Factor) else v.values - v.values.mean()
        for v in design.predictors
    }

    def centre_component(component: RegressorComponent) -> FloatArray:
        column = np.asarray(component.build_column(values))
        return np.asarray(column - column.mean())

    columns = [
        prod(map(centre_component, regressor.components))
        for regressor in design.regressors
        if regressor.components
    ]
    return np.asarray(np.corrcoef(np.array(columns)))


COLLINEARITY: Diagnostic[SupportsContrasts] = Diagnostic(
    name="collinearity", check=check_collinearity, applies_to=_has_several_predictors
)
