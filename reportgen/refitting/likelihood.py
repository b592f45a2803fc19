"""Full (not restricted) likelihoods, which are comparable between models."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from reportgen.models.base import ModelFit


@dataclass(frozen=True)
class FullLikelihood:
    log_likelihood: float
    parameter_count: float

    @property
    def aic(self) -> float:
        return 2 * (self.parameter_count - self.log_likelihood)

    def compute_aicc(self, n: int) -> float | None:
        """Return Hurvich and Tsai's (1989) AICc, or None unless `n` exceeds the parameters + 1."""
        k = self.parameter_count
        return self.aic + 2 * k * (k + 1) / (n - k - 1) if n - k > 1 else None


@runtime_checkable
class SupportsMlRefit(Protocol):
    def compute_ml_log_likelihood(self) -> tuple[float, int] | None:
        """The log-likelihood of a refit by maximum likelihood, and the number of parameters."""


def get_full_likelihood(fit: ModelFit) -> FullLikelihood | None:
    """Return the full likelihood of `fit`, if it has one.

    A restricted likelihood depends on the predictors' units, so a REML fit is refitted.
    """
    if isinstance(fit, SupportsMlRefit):
        return (
            FullLikelihood(*ml_result) if (ml_result := fit.compute_ml_log_likelihood()) else None
        )
    log_likelihood, aic = fit.statistics.get("log_likelihood"), fit.statistics.get("aic")
    return (
        None
        if log_likelihood is None or aic is None
        else FullLikelihood(log_likelihood, round(aic / 2 + log_likelihood, 6))
    )


def compute_untransformed_aic(fit: ModelFit) -> float:
    """Return the AIC of `fit` on the untransformed response, using the transform's Jacobian."""
    if not (likelihood := get_full_likelihood(fit)):
        return -np.inf if fit.is_perfect_fit else np.inf
    y = fit.sample.response
    if not y.is_transformed:
        return likelihood.aic
    # A root has an infinite derivative at zero, so there the step is half the next value.
    step = np.where(y.raw == 0, abs(y.raw[y.raw != 0]).min() / 2, 1e-6 * abs(y.raw))
    derivatives = abs(y.encode(y.raw + step) - y.values) / step
    log_jacobian = float(np.log(np.maximum(derivatives, 1e-300)).sum())
    return likelihood.aic - 2 * log_jacobian + 2 * (y.transform.power is not None)
