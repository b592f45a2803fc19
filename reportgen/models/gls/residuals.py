"""Per-observation statistics of a whitened fit, with the error structure held fixed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.models.gls.likelihood import Whitener
from reportgen.stats.least_squares import LeastSquaresSolution
from reportgen.stats.residuals import Residuals


@dataclass(frozen=True, eq=False)
class ObservationSolution(LeastSquaresSolution):
    """A whitened solution re-expressed with one row for each original observation.

    Under serial correlation an observation enters two whitened rows. Omitting it is equivalent to
    fitting its whitened indicator, so the usual closed forms hold once each row is replaced by the
    projection on that indicator.
    """

    whitened_sse: float

    @cached_property
    def sse(self) -> float:
        return self.whitened_sse


@dataclass(frozen=True, eq=False)
class NormalisedResiduals(Residuals):
    ols_solution: LeastSquaresSolution
    whitener: Whitener
    type_label = "normalised"

    def apply_weights(self, column: FloatArray) -> FloatArray:
        return self.whitener(column)

    @cached_property
    def observation_residuals(self) -> Residuals:
        whitened = self.solution
        difference_transpose = self.whitener.apply_difference_transpose
        rho = self.whitener.correlation
        norms = np.ones_like(self.raw)
        norms[1:-1] += rho**2
        norms = np.sqrt(norms / (1 - rho**2))
        solution = ObservationSolution(
            whitened.coefficients,
            difference_transpose(whitened.residuals) / norms,
            difference_transpose(whitened.q_matrix) / norms[:, None],
            whitened.r_inverse,
            is_perfect_fit=False,
            whitened_sse=whitened.sse,
        )
        return Residuals(solution, self.fitted, self.axis)

    @cached_property
    def loo_residuals(self) -> FloatArray:
        """Leave-one-out errors on the response's scale, not conditioned on adjacent errors."""
        ols, rows = self.ols_solution, self.observation_residuals
        to_basis = np.linalg.solve(ols.r_inverse, self.solution.r_inverse)
        shift = np.linalg.solve(ols.r_inverse, ols.coefficients - self.solution.coefficients)
        cross_leverage = np.einsum("ij,ij->i", ols.q_matrix @ to_basis, rows.solution.q_matrix)
        return np.asarray(
            ols.residuals + ols.q_matrix @ shift + cross_leverage * rows.loo_residuals
        )

    @cached_property
    def _variance_trend(self) -> tuple[FloatArray, int]:
        """The trend along the design matrix before whitening."""
        unweighted = replace(self.ols_solution, residuals=self.raw)
        return Residuals(unweighted, self.fitted, self.axis)._variance_trend
