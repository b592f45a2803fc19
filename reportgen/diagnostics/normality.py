"""Normality of the residuals: the Shapiro–Wilk or Jarque–Bera test, with skew and kurtosis."""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from reportgen.arrays import FloatArray
from reportgen.diagnostics.base import DiagnosticResult, TestEvidence, evaluate_evidence
from reportgen.diagnostics.runner import Diagnostic, is_always_applicable
from reportgen.models.base import ModelFit
from reportgen.stats.inference import HypothesisTest, compute_chi_square_test

SHAPIRO_WILK_ROWS = range(3, 5_001)
CONCERN_SKEW, VIOLATION_SKEW = 0.5, 1.0
CONCERN_KURTOSIS, VIOLATION_KURTOSIS = 1.0, 3.0


def check_normality(fit: ModelFit) -> DiagnosticResult:
    assert fit.residuals
    return check_sample_normality(fit.residuals.raw, fit.residuals.solution.df)


def check_sample_normality(values: FloatArray, df: float, prefix: str = "") -> DiagnosticResult:
    """Test `values` for normality. `prefix` distinguishes the test's name from the residuals'."""
    n = len(values)
    if n < SHAPIRO_WILK_ROWS.start or values.std() <= 1e-9 * abs(values.mean()):
        return DiagnosticResult.not_assessed("few_rows")
    z = (values - values.mean()) / values.std()
    squares = z * z
    skew, kurtosis = float(squares @ z / n), float(squares @ squares / n - 3)
    if n in SHAPIRO_WILK_ROWS:
        name, test = f"{prefix}shapiro_wilk", compute_shapiro_wilk_test(values)
    else:
        name = f"{prefix}jarque_bera"
        test = compute_chi_square_test(n / 6 * (skew**2 + kurtosis**2 / 4), 2)
    side = "right" if skew > 0 else "left"
    tails = "heavy" if kurtosis > 0 else "light"
    evidence_list = [
        TestEvidence(name, test, abs(skew), CONCERN_SKEW, VIOLATION_SKEW, side),
        TestEvidence(name, test, abs(kurtosis), CONCERN_KURTOSIS, VIOLATION_KURTOSIS, tails),
    ]
    return evaluate_evidence(evidence_list, {name: test}, df, skew=skew, kurtosis=kurtosis)


def compute_normal_scores(n: int) -> FloatArray:
    """Return Blom's approximation to the expected order statistics of `n` normal values."""
    return np.asarray(special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25)))


def compute_shapiro_wilk_test(values: FloatArray) -> HypothesisTest:
    """Test `values` by Royston's algorithm AS R94 (1995).

    scipy implements it too, but takes half a second to import.
    """
    n, centred = len(values), np.sort(values - values.mean())
    w = min(
        float((_compute_shapiro_wilk_weights(n) @ centred) ** 2 / (centred @ centred)), 1 - 1e-16
    )
    if n == 3:
        return HypothesisTest("W", w, max(6 / math.pi * (math.asin(math.sqrt(w)) - math.pi / 3), 0))
    y = math.log1p(-w)
    if n <= 11:
        y = -math.log(max(-2.273 + 0.459 * n - y, 1e-300))
        mean = polyval(n, [0.544, -0.39978, 0.025054, -6.714e-4])
        log_sd = polyval(n, [1.3822, -0.77857, 0.062767, -0.0020322])
    else:
        mean = polyval(math.log(n), [-1.5861, -0.31082, -0.083751, 0.0038915])
        log_sd = polyval(math.log(n), [-0.4803, -0.082676, 0.0030302])
    return HypothesisTest("W", w, float(special.ndtr((mean - y) / math.exp(log_sd))))


def _compute_shapiro_wilk_weights(n: int) -> FloatArray:
    scores = compute_normal_scores(n)
    scores /= np.linalg.norm(scores)
    if n == 3:
        return scores
    corrections = [
        polyval(n**-0.5, [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633]),
        polyval(n**-0.5, [0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056]),
    ]
    if n <= 5:
        corrections = corrections[1:]
    tail_count = len(corrections)
    top = scores[-tail_count:] + corrections
    middle = scores[tail_count:-tail_count]
    middle = middle * np.sqrt((1 - 2 * top @ top) / (middle @ middle))
    return np.concatenate([-top[::-1], middle, top])


NORMALITY: Diagnostic[ModelFit] = Diagnostic(
    name="normality", check=check_normality, applies_to=is_always_applicable
)
