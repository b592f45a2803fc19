"""Dispersion: the residual variance against that implied by the response distribution."""

from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.diagnostics import equal_variance
from reportgen.diagnostics.base import DiagnosticResult, TestEvidence, evaluate_evidence
from reportgen.diagnostics.runner import Diagnostic, is_always_applicable
from reportgen.models.glm.fit import GlmFit
from reportgen.models.glm.log_link import LogLinkFit
from reportgen.stats.smoothing import assign_quantile_bins

# Effect size: a variance ratio. Underdispersion only makes the tests conservative, so it is
# never more than a concern.
CONCERN_THRESHOLD, VIOLATION_THRESHOLD, UNDERDISPERSION_THRESHOLD = 1.2, 2.0, 1.5


def check_log_link_dispersion(fit: LogLinkFit) -> DiagnosticResult:
    return check_dispersion(fit, _test_spread_trend(fit))


def _has_pearson_test(fit: GlmFit) -> bool:
    return fit.pearson_test is not None


def check_dispersion(fit: GlmFit, trend: TestEvidence | None = None) -> DiagnosticResult:
    """Test the Pearson dispersion of `fit`, with any `trend` of spread in the fitted mean."""
    solution = fit.residuals.solution
    evidence_list = []
    ratio = solution.sse / solution.df
    if fit.pearson_test:
        evidence_list.append(
            TestEvidence(
                "pearson", fit.pearson_test, ratio, CONCERN_THRESHOLD, VIOLATION_THRESHOLD, "over"
            )
        )
    if fit.pearson_test and ratio * UNDERDISPERSION_THRESHOLD < 1:
        lower_tail_test = replace(
            fit.pearson_test, p=float(special.chdtr(solution.df, solution.sse))
        )
        evidence_list.append(TestEvidence("pearson_lower", lower_tail_test, 1, 1, np.inf, "under"))
    if trend:
        evidence_list.append(trend)
    tests = {evidence.name: evidence.test for evidence in evidence_list}
    has_trend = bool(trend and trend.level != "ok")
    return evaluate_evidence(evidence_list, tests, solution.df, ratio=ratio, uneven=has_trend)


def _test_spread_trend(fit: LogLinkFit) -> TestEvidence | None:
    abs_residuals, eta = abs(fit.quantile_residuals), np.round(fit.residuals.eta, 9)
    if not np.ptp(eta) or not (test := equal_variance.compute_glejser_test(abs_residuals, eta)):
        return None
    ratio, shape = equal_variance.compute_spread_ratio(
        abs_residuals, assign_quantile_bins(eta, 3 if len(eta) < 100 else 5)
    )
    return TestEvidence(
        "spread_trend",
        test,
        ratio,
        equal_variance.CONCERN_THRESHOLD,
        equal_variance.VIOLATION_THRESHOLD,
        shape,
    )


DISPERSION: Diagnostic[GlmFit] = Diagnostic(
    name="dispersion", check=check_dispersion, applies_to=_has_pearson_test
)
LOG_LINK_DISPERSION: Diagnostic[LogLinkFit] = Diagnostic(
    name="dispersion", check=check_log_link_dispersion, applies_to=is_always_applicable
)
