"""Firth's penalty for proportional odds, which keeps the estimates finite under separation."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.arrays import FloatArray
from reportgen.models.ordinal.cumulative import CumulativeLogitLikelihood
from reportgen.stats.maximum_likelihood import make_positive_definite

# Rows × parameters², up to which the Hessian is taken by differences of the score.
MAX_EXACT_HESSIAN_COST = 3000


@dataclass(frozen=True, eq=False)
class FirthCumulativeLikelihood:
    """`model` times Jeffreys's prior. With two categories it is Firth's logistic likelihood."""

    model: CumulativeLogitLikelihood

    def _compute_category_terms(
        self, parameters: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """Return four arrays, each indexed by row and then by threshold or category.

        They are the cumulative probabilities, the gradients of their logits, the category
        probabilities and the gradients of the logs of those.
        """
        columns, count = self.model.columns, self.model.threshold_count
        logit_gradients = np.concatenate(
            [np.tile(np.eye(count), (len(columns), 1, 1)), -columns[:, None].repeat(count, axis=1)],
            axis=2,
        )
        logits = np.asarray(logit_gradients @ parameters)
        below, above = special.expit(logits), special.expit(-logits)
        # A product, since a difference of cumulative probabilities would cancel in the upper tail.
        probabilities = np.pad(below, ((0, 0), (0, 1)), constant_values=1)
        probabilities[:, 1:] *= above
        probabilities[:, 1:-1] *= -np.expm1(-np.diff(logits))
        gradients = np.pad(logit_gradients * (below * above)[..., None], ((0, 0), (1, 1), (0, 0)))
        scores = np.diff(gradients, axis=1) / np.maximum(probabilities, 1e-300)[..., None]
        return below, logit_gradients, probabilities, scores

    def compute_deviance(self, parameters: FloatArray) -> float:
        information = _sum_information(*self._compute_category_terms(parameters)[2:])
        penalty = float(np.linalg.slogdet(information).logabsdet)
        return self.model.compute_deviance(parameters) - penalty

    def compute_score(self, parameters: FloatArray) -> FloatArray:
        below, logit_gradients, probabilities, scores = self._compute_category_terms(parameters)
        information = np.nan_to_num(_sum_information(probabilities, scores))
        steps = scores @ np.linalg.pinv(information, hermitian=True)
        curvatures = below * (1 - below) * (1 - 2 * below)
        projections = np.einsum("ikp,ikp->ik", -np.diff(steps, axis=1), logit_gradients)
        leverage = probabilities * np.einsum("ikp,ikp->ik", steps, scores)
        return np.asarray(
            self.model.compute_score(parameters)
            + np.tensordot(curvatures * projections, logit_gradients)
            - np.tensordot(leverage, scores) / 2
        )

    def compute_information(self, parameters: FloatArray) -> FloatArray:
        """Return the negative Hessian made positive definite; if costly, without the penalty."""
        if len(self.model.codes) * len(parameters) ** 2 > MAX_EXACT_HESSIAN_COST:
            return self.model.compute_information(parameters)
        score, step = self.compute_score(parameters), 1e-6
        shifted = [self.compute_score(parameters + step * row) for row in np.eye(len(parameters))]
        hessian = (score - np.array(shifted)) / step
        return make_positive_definite((hessian + hessian.T) / 2)


def _sum_information(probabilities: FloatArray, scores: FloatArray) -> FloatArray:
    """Return the expected information: the covariance of the scores, summed over the rows."""
    flat = scores.reshape(probabilities.size, -1)
    return np.asarray((flat.T * probabilities.ravel()) @ flat)
