"""Cross-validated prediction error."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.arrays import FloatArray

MIN_RELATIVE_GAIN = 0.01


@dataclass(frozen=True)
class Accuracy:
    error: float
    """The root mean square error of predicting each row from all the others."""
    baseline: float
    """The same for a model without predictors."""

    @classmethod
    def from_errors(cls, errors: FloatArray, baseline_errors: FloatArray) -> Self | None:
        """Summarise two arrays of prediction errors. Return None if `errors` is not finite."""
        error = compute_rms(errors)
        return cls(error, compute_rms(baseline_errors)) if math.isfinite(error) else None

    @property
    def gain(self) -> float:
        """The reduction in error, as a share of `baseline`."""
        return 1 - self.error / self.baseline

    @property
    def beats_baseline(self) -> bool:
        return self.gain >= MIN_RELATIVE_GAIN

    @property
    def squared(self) -> Accuracy:
        return Accuracy(self.error**2, self.baseline**2)


def compute_rms(values: FloatArray) -> float:
    """Return the root mean square of `values`."""
    return float(np.sqrt(np.mean(values**2)))
