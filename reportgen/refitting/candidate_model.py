"""`CandidateModel`: one model under `compare`, with its AICc and prediction errors."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.config.schema import ReportConfig
from reportgen.families import AnyFamily, get_family
from reportgen.models.base import ModelFit, SupportsPrediction
from reportgen.refitting.likelihood import FullLikelihood, SupportsMlRefit
from reportgen.stats.accuracy import compute_rms

PREDICTION_CHUNK_SIZE = 20_000


@dataclass(frozen=True, eq=False)
class CandidateModel:
    name: str | None
    """None for the declared model."""
    config: ReportConfig
    fit: ModelFit
    likelihood: FullLikelihood | None

    @property
    def complexity(self) -> tuple[int, float]:
        return len(self.fit.coefficients), self.likelihood.parameter_count if self.likelihood else 0

    @property
    def aicc(self) -> float | None:
        return self.likelihood.compute_aicc(self.fit.sample.n) if self.likelihood else None

    @property
    def family(self) -> AnyFamily:
        return get_family(self.config)

    @property
    def likelihood_kind(self) -> str:
        return self.family.likelihood_kind

    @property
    def was_refitted_by_maximum_likelihood(self) -> bool:
        return isinstance(self.fit, SupportsMlRefit)

    @property
    def response_scale(self) -> object:
        transform = self.fit.sample.response.transform
        return transform.name, transform.power and round(transform.power.estimate, 5)

    @cached_property
    def fitted(self) -> FloatArray | None:
        """The fitted values on the untransformed scale.

        None if they depend on more than the predictors, or are not finite.
        """
        fit, sample = self.fit, self.fit.sample
        if (
            "trials" in sample.extras
            or fit.prediction_defaults
            or not isinstance(fit, SupportsPrediction)
        ):
            return None
        if fit.residuals and not fit.link:
            fitted = sample.response.decode(fit.residuals.fitted)
        else:
            chunks = (
                slice(row, row + PREDICTION_CHUNK_SIZE)
                for row in range(0, sample.n, PREDICTION_CHUNK_SIZE)
            )
            values = ({x.name: x.values[chunk] for x in sample.predictors} for chunk in chunks)
            fitted = np.concatenate([fit.predict(chunk_values).fit for chunk_values in values])
        return fitted if np.isfinite(fitted).all() else None

    @property
    def rmse(self) -> float | None:
        """The root mean square residual."""
        return (
            None
            if self.fitted is None
            else _compute_finite_rms(self.fit.sample.response.raw - self.fitted)
        )

    @cached_property
    def loo_rmse(self) -> float | None:
        """The root mean square leave-one-out residual."""
        residuals, y = self.fit.residuals, self.fit.sample.response
        if not residuals or self.fit.statistics.get("loo_rmse") is None:
            return None
        return _compute_finite_rms(y.raw - y.decode(y.values - residuals.loo_residuals))


def _compute_finite_rms(values: FloatArray) -> float | None:
    return value if math.isfinite(value := compute_rms(values)) else None
