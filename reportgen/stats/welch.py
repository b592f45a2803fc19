"""Welch's inference for the means of groups with unequal variances."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.data.factors import Factor
from reportgen.stats.inference import CoefficientInference, HypothesisTest, compute_f_test
from reportgen.stats.least_squares import LeastSquaresSolution


@dataclass(frozen=True, eq=False)
class WelchInference(CoefficientInference):
    """Inference for one factor with unequal variances.

    `covariance_factor` has one column for each level.
    """

    group_sizes: FloatArray
    variances: FloatArray

    @classmethod
    def from_solution(
        cls, solution: LeastSquaresSolution, factor: Factor, confidence: float
    ) -> WelchInference:
        sizes = factor.level_counts * 1.0
        variances = np.bincount(factor.codes, solution.residuals**2) / (sizes - 1)
        means_to_coefficients = np.eye(len(sizes))
        means_to_coefficients[1:, 0] = -1
        covariance_factor = means_to_coefficients * np.sqrt(variances / sizes)
        return cls(
            solution.coefficients, covariance_factor, solution.df, confidence, sizes, variances
        )

    def compute_df(self, weights: FloatArray) -> FloatArray:
        variance_components = np.square(weights @ self.covariance_factor)
        return np.asarray(
            variance_components.sum(axis=1) ** 2
            / (variance_components**2 / (self.group_sizes - 1)).sum(axis=1)
        )

    def compute_joint_test(
        self, weights: FloatArray, given: FloatArray | None = None
    ) -> HypothesisTest | None:
        """Return Welch's (1951) test of equal means, the only joint hypothesis of this model."""
        k, precision = len(self.group_sizes), self.group_sizes / self.variances
        correction = ((1 - precision / precision.sum()) ** 2 / (self.group_sizes - 1)).sum() / (
            k**2 - 1
        )
        statistic = self.compute_wald_statistic(weights) / (k - 1) / (1 + 2 * (k - 2) * correction)
        return compute_f_test(statistic, k - 1, float(1 / (3 * correction)))
