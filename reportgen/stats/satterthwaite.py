"""Degrees of freedom for coefficients whose covariance depends on estimated variance parameters."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.stats.inference import CoefficientInference, HypothesisTest, compute_f_test


@dataclass(frozen=True, eq=False)
class SatterthwaiteInference(CoefficientInference):
    """Inference with Satterthwaite's degrees of freedom. `df` is that of the residual variance."""

    covariance_derivatives: FloatArray
    """Change in the covariance per standard error of each independent variance direction.

    It is expressed in the coordinates of `covariance_factor`.
    """

    @classmethod
    def from_derivatives(
        cls,
        coefficients: FloatArray,
        covariance_factor: FloatArray,
        derivatives: FloatArray,
        hessian: FloatArray,
        df: float,
        confidence: float,
    ) -> SatterthwaiteInference:
        """Build the inference from derivatives with respect to each variance parameter.

        `derivatives` are those of the covariance, in the coordinates of `covariance_factor`.
        `hessian` is that of the deviance, with the residual variance profiled out.
        """
        eigenvalues, eigenvectors = np.linalg.eigh(hessian)
        is_identified = eigenvalues > 1e-10 * abs(eigenvalues).max()
        errors = eigenvectors[:, is_identified] * np.sqrt(2 / eigenvalues[is_identified])
        changes = np.tensordot(errors.T, derivatives, 1)
        return cls(coefficients, covariance_factor, df, confidence, changes)

    def compute_df(self, weights: FloatArray) -> FloatArray:
        contrast_factor = weights @ self.covariance_factor
        changes = (contrast_factor @ self.covariance_derivatives * contrast_factor).sum(
            axis=2
        ) / np.square(contrast_factor).sum(axis=1)
        # Where the likelihood is nearly flat the formula tends to zero, and t has no quantiles.
        return np.asarray(np.maximum(2 / (np.square(changes).sum(axis=0) + 2 / self.df), 1))

    def compute_joint_test(
        self, weights: FloatArray, given: FloatArray | None = None
    ) -> HypothesisTest | None:
        """Return Fai and Cornelius's F test, whose df match the mean of its component t tests."""
        weights = self.orthogonalize_contrasts(weights, given)
        if np.isnan(statistic := self.compute_wald_statistic(weights)):
            return None
        singular_vectors = np.linalg.svd(weights @ self.covariance_factor, full_matrices=False)[0]
        component_df, count = self.compute_df(singular_vectors.T @ weights), len(weights)
        if count == 1 or component_df.min() <= 2:
            return compute_f_test(statistic / count, count, float(component_df.min()))
        mean = float((component_df / (component_df - 2)).sum())
        return compute_f_test(statistic / count, count, 2 * mean / (mean - count))
