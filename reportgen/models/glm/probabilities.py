"""Calibration and discrimination of fitted probabilities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from reportgen.arrays import FloatArray, IndexArray
from reportgen.data.transforms import Transform
from reportgen.stats.smoothing import assign_quantile_bins

LOGIT = Transform("logit", special.logit, special.expit, log_of_base=1)
MIN_TRIALS_FOR_DECILES = 50


@dataclass(frozen=True, eq=False)
class ProbabilityForecasts:
    """Fitted event probabilities with observed events and trials, by row or group of rows."""

    probabilities: FloatArray
    events: FloatArray
    trials: FloatArray

    @property
    def observed_proportions(self) -> FloatArray:
        return self.events / self.trials

    @property
    def variances(self) -> FloatArray:
        """The binomial variance of each number of events."""
        return self.trials * self.probabilities * (1 - self.probabilities)

    @cached_property
    def _ranks(self) -> FloatArray:
        # Rows with the same predictors must tie, whatever rounding did to their last digits.
        return np.round(special.logit(np.clip(self.probabilities, 1e-300, 1 - 1e-16)), 9)

    def assign_bins(self, max_bins: int) -> IndexArray:
        return assign_quantile_bins(self._ranks, max_bins)

    @cached_property
    def risk_groups(self) -> ProbabilityForecasts:
        """Deciles of fitted probability, or quintiles if there are few trials."""
        return self.pool_bins(
            self.assign_bins(10 if self.trials.sum() >= MIN_TRIALS_FOR_DECILES else 5)
        )

    def pool_bins(self, bins: IndexArray) -> ProbabilityForecasts:
        totals = (self.probabilities * self.trials, self.events, self.trials)
        expected, events, trials = (np.bincount(bins, values) * 1.0 for values in totals)
        return ProbabilityForecasts(expected / trials, events, trials)

    @cached_property
    def roc(self) -> tuple[FloatArray, FloatArray]:
        """The false and true positive rates at each threshold."""
        tied = self.pool_bins(self.assign_bins(len(self.probabilities)))
        false_positives, true_positives = (
            np.cumsum(np.r_[0, n[::-1]]) for n in (tied.trials - tied.events, tied.events)
        )
        return false_positives / false_positives[-1], true_positives / true_positives[-1]

    @property
    def auc(self) -> float:
        false_positive_rate, true_positive_rate = self.roc
        return float(np.trapezoid(true_positive_rate, false_positive_rate))

    @property
    def tjur_r2(self) -> float:
        non_events = self.trials - self.events
        return float(
            self.probabilities @ (self.events / self.events.sum() - non_events / non_events.sum())
        )


def compute_pseudo_r2(deviance_reduction: float, outcome_counts: FloatArray) -> dict[str, float]:
    """Return Nagelkerke's and McFadden's R² from `deviance_reduction` and `outcome_counts`."""
    n, deviance_reduction = outcome_counts.sum(), max(deviance_reduction, 0)
    null_deviance = -2 * special.xlogy(outcome_counts, outcome_counts / n).sum()
    nagelkerke = np.expm1(-deviance_reduction / n) / np.expm1(-null_deviance / n)
    return {
        "nagelkerke_r2": float(nagelkerke),
        "mcfadden_r2": float(deviance_reduction / null_deviance),
    }
