"""Serial correlation of the residuals: the Breusch–Godfrey and Durbin–Watson tests."""

import numpy as np

from reportgen.diagnostics.base import DiagnosticResult, TestEvidence, evaluate_evidence
from reportgen.diagnostics.runner import Diagnostic, is_always_applicable
from reportgen.models.base import ModelFit
from reportgen.stats.inference import HypothesisTest, compute_chi_square_test
from reportgen.stats.least_squares import compute_basis_extension

# Effect size: the lag-1 autocorrelation. At 0.3 the SE of a trend is understated by a quarter.
CONCERN_THRESHOLD, VIOLATION_THRESHOLD = 0.15, 0.3


def check_independence(fit: ModelFit) -> DiagnosticResult:
    if fit.sample.order is None:
        is_grouped = fit.errors.kind == "cluster" or "group" in fit.sample.extras
        return DiagnosticResult.not_assessed("clustered" if is_grouped else "no_order")
    assert fit.residuals
    solution, raw_residuals = fit.residuals.solution, fit.residuals.raw
    if solution.df < 2 or solution.sse < 1e-20 * fit.residuals.variance:
        return DiagnosticResult.not_assessed("few_rows")
    lagged = np.concatenate([[0], raw_residuals[:-1]])
    explained_ss = np.square(
        compute_basis_extension(solution.q_matrix, [lagged]).T @ raw_residuals
    ).sum()
    tests = {
        "breusch_godfrey": compute_chi_square_test(
            len(raw_residuals) * explained_ss / solution.sse, 1
        ),
        "durbin_watson": HypothesisTest(
            "d", float(np.square(np.diff(raw_residuals)).sum() / solution.sse), None
        ),
    }
    autocorrelation = float(lagged @ raw_residuals / solution.sse)
    shape = "positive" if autocorrelation > 0 else "negative"
    evidence = TestEvidence(
        "breusch_godfrey",
        tests["breusch_godfrey"],
        abs(autocorrelation),
        CONCERN_THRESHOLD,
        VIOLATION_THRESHOLD,
        shape,
    )
    result = evaluate_evidence([evidence], tests, solution.df, lag=autocorrelation)
    # Interleaved series can show a shared drift, but cannot rule out correlation within a series.
    if fit.sample.is_interleaved and not (result.is_flagged and autocorrelation > 0):
        return DiagnosticResult.not_assessed("interleaved", tests)
    return result


INDEPENDENCE: Diagnostic[ModelFit] = Diagnostic(
    name="independence", check=check_independence, applies_to=is_always_applicable
)
