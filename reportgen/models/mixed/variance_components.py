"""The estimated covariance of each grouping's random effects, in the data's units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.models.mixed.structure import Grouping
from reportgen.stats.design import PredictorValues, Regressor

# lme4's limit, on effects measured in residual standard deviations.
SINGULAR_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class VarianceComponent:
    grouping: Grouping
    relative_factor: FloatArray
    """Λ, for the centred and scaled columns of `grouping`."""
    scale: float
    """σ, or 1 for a generalised model."""
    spherical_effects: FloatArray
    """The conditional modes of u, with a row for each group."""

    @property
    def regressors(self) -> list[Regressor]:
        """The intercept, and then the slopes."""
        return [Regressor(()), *self.grouping.slopes]

    @property
    def is_singular(self) -> bool:
        return bool(np.linalg.svdvals(self.relative_factor)[-1] < SINGULAR_TOLERANCE)

    @cached_property
    def _covariance(self) -> FloatArray:
        factor = self.grouping.scales @ self.relative_factor * self.scale
        return np.asarray(factor @ factor.T)

    @cached_property
    def sds(self) -> list[float]:
        """The standard deviation of each of `regressors`; exactly 0 if it is negligible."""
        sds = np.sqrt(self._covariance.diagonal())
        min_sds = np.linalg.norm(self.grouping.scales, axis=1) * SINGULAR_TOLERANCE * self.scale
        return [float(sd) for sd in sds * (sds > min_sds)]

    @cached_property
    def correlations(self) -> list[list[float | None]]:
        """The lower triangle of the correlations. None where a variance is zero."""
        return [
            [
                float(np.clip(np.round(self._covariance[i, j] / (sd * other), 7), -1, 1))
                if sd and other
                else None
                for j, other in enumerate(self.sds[:i])
            ]
            for i, sd in enumerate(self.sds)
        ]

    @cached_property
    def mean_variance(self) -> float:
        """Johnson's (2014) variance of the random part, averaged over the rows."""
        relative = float(np.square(self.grouping.term.z @ self.relative_factor).sum(axis=1).mean())
        return self.scale**2 * relative if relative > SINGULAR_TOLERANCE**2 else 0.0

    def compute_variance(self, values: PredictorValues) -> FloatArray:
        """Return the variance of a new group's random part at `values`."""
        factor = self.grouping.build_matrix(values) @ self.relative_factor * self.scale
        return np.asarray(np.square(factor).sum(axis=1))

    @cached_property
    def effects(self) -> dict[Regressor, FloatArray]:
        """Each group's predicted effect, for the regressors whose variance is not zero."""
        effects = self.grouping.scales @ self.relative_factor @ self.spherical_effects.T
        rows = zip(self.regressors, effects, self.sds, strict=True)
        return {regressor: values for regressor, values, sd in rows if sd}

    def predict_group(self, group: int, values: PredictorValues) -> FloatArray:
        """Return the predicted random part of the group with code `group`, at `values`."""
        effects = self.relative_factor @ self.spherical_effects[group]
        return np.asarray(self.grouping.build_matrix(values) @ effects)

    def serialize_sds(self) -> dict[str, float]:
        return {r.key: sd for r, sd in zip(self.regressors, self.sds, strict=True)}

    def serialize_correlations(self) -> dict[str, float | None]:
        return {
            f"{other.key}, {regressor.key}": value
            for regressor, row in zip(self.regressors, self.correlations, strict=True)
            for other, value in zip(self.regressors, row, strict=False)
        }
