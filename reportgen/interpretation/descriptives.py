"""Descriptive statistics of the variables, in their original units, over the rows used."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.data.factors import Factor
from reportgen.stats.weighted_moments import compute_sd


@dataclass(frozen=True)
class DescriptiveStatistics:
    n: int
    mean: float
    sd: float
    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float

    @property
    def precision(self) -> float:
        """The rounding precision, which keeps two or three digits of the standard deviation."""
        return self.sd / 3


def summarise_values(
    values: FloatArray, weights: FloatArray | None = None
) -> DescriptiveStatistics:
    """Return the descriptive statistics of `values`, ignoring NaN.

    `weights` apply to the mean and the standard deviation only.
    """
    is_present = ~np.isnan(values)
    values, weights = values[is_present], None if weights is None else weights[is_present]
    mean, sd = float(np.average(values, weights=weights)), compute_sd(values, weights)
    quantiles = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    return DescriptiveStatistics(len(values), mean, sd, *quantiles)


def summarise_by_level(factor: Factor, values: FloatArray) -> dict[str, DescriptiveStatistics]:
    """Return the descriptive statistics of `values` for each level of `factor`."""
    groups = np.split(
        values[np.argsort(factor.codes, kind="stable")], np.cumsum(factor.level_counts)[:-1]
    )
    return dict(zip(factor.levels, map(summarise_values, groups), strict=True))
