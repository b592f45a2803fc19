"""Huber's M-estimate, by iteratively reweighted least squares, as in R's `MASS::rlm`."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.errors import ReportError
from reportgen.stats.least_squares import (
    LeastSquaresSolution,
    solve_least_squares,
)

HUBER_TUNING = 1.345
NORMAL_MAD = 0.6745
MAX_ITERATIONS, TOLERANCE, RELAXED_TOLERANCE = 2_000, 1e-9, 1e-5


@dataclass(frozen=True, eq=False)
class MEstimate:
    coefficients: FloatArray
    residuals: FloatArray
    scale: float
    """Zero if over half of the rows lie on the fit."""
    ols_solution: LeastSquaresSolution

    @property
    def winsorized_residuals(self) -> FloatArray:
        """The residuals, clipped where Huber's loss changes from quadratic to linear."""
        return np.clip(self.residuals, -HUBER_TUNING * self.scale, HUBER_TUNING * self.scale)

    @property
    def covariance_factor(self) -> FloatArray:
        """The covariance factor, with Huber's (1981, section 7.6) small-sample correction."""
        solution, is_inlier = self.ols_solution, self.winsorized_residuals == self.residuals
        if not self.scale:
            return 0 * solution.r_inverse
        inlier_fraction, (n, p) = is_inlier.mean(), solution.q_matrix.shape
        correction = 1 + p * is_inlier.var(ddof=1) / (n * inlier_fraction**2)
        winsorized_sd = np.sqrt(self.winsorized_residuals @ self.winsorized_residuals / solution.df)
        return np.asarray(solution.r_inverse * winsorized_sd * correction / inlier_fraction)

    @property
    def winsorized_solution(self) -> LeastSquaresSolution:
        """The design of the fit, with the winsorised residuals."""
        return replace(
            self.ols_solution,
            coefficients=self.coefficients,
            residuals=self.winsorized_residuals,
            is_perfect_fit=not self.scale,
        )

    @property
    def linearized_solution(self) -> LeastSquaresSolution | None:
        """The least-squares problem that has the sandwich covariance of this estimate.

        None if some term is determined only by outliers.
        """
        solution = self.winsorized_solution
        inlier_basis = solution.q_matrix[self.winsorized_residuals == self.residuals]
        bread = inlier_basis.T @ inlier_basis
        if np.linalg.eigvalsh(bread)[0] < 1e-8:
            return None
        return replace(solution, r_inverse=solution.r_inverse @ np.linalg.inv(bread))


def fit_huber_m_estimate(matrix: FloatArray, y: FloatArray, intercept: bool) -> MEstimate:
    """Return Huber's fit of `y` on `matrix`, whose first column must be ones if `intercept`."""
    solution = solve_least_squares(matrix, y, intercept)
    basis, coefficients, residuals = solution.q_matrix, solution.coefficients, solution.residuals
    min_scale = 1e-13 * float(np.median(abs(y)) or abs(y).max())
    for iteration in range(MAX_ITERATIONS):
        scale = float(np.median(abs(residuals))) / NORMAL_MAD
        if solution.is_perfect_fit or scale <= min_scale:
            return MEstimate(coefficients, residuals, 0, solution)
        weighted = basis.T * (
            HUBER_TUNING * scale / np.maximum(abs(residuals), HUBER_TUNING * scale)
        )
        step = np.linalg.solve(weighted @ basis, weighted @ residuals)
        change = basis @ step
        coefficients, residuals = coefficients + solution.r_inverse @ step, residuals - change
        if abs(change).max() <= scale * (
            TOLERANCE if iteration < MAX_ITERATIONS / 2 else RELAXED_TOLERANCE
        ):
            return MEstimate(coefficients, residuals, scale, solution)
    raise ReportError(
        "the Huber fit did not converge, which happens when about half of the rows lie exactly on "
        "one fit. Use `model: linear`, or `model: ordinal` for a response with few values.",
        ("model",),
    )
