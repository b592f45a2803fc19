"""Dunnett's adjustment: the distribution of the largest of several correlated |t| statistics."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from reportgen.arrays import FloatArray
from reportgen.stats.inference import CoefficientInference, Estimate, compute_critical_t
from reportgen.stats.least_squares import factorize_covariance

COORDINATE_COUNT, MIN_DIRECTION_COUNT, BIN_COUNT = 200_000, 20_000, 500
BISECTION_STEPS = 30


@dataclass(frozen=True, eq=False)
class MaxTDistribution:
    """A multivariate t vector is a direction times a radius, whose square has an F distribution.

    The radius is integrated exactly, and the direction by quasi-Monte Carlo. The same points give
    the tail of one statistic, which is known, so only the ratio of the two tails is estimated.
    """

    dimension: int
    max_counts: FloatArray
    """A histogram over [0, 1] of the largest absolute coordinate of each direction."""
    marginal_counts: FloatArray
    """The same for one coordinate, averaged over the coordinates."""

    @classmethod
    def from_correlation(cls, correlation: FloatArray) -> MaxTDistribution:
        dimension = len(correlation)
        count = max(COORDINATE_COUNT // dimension, MIN_DIRECTION_COUNT)
        coordinates = abs(factorize_covariance(correlation) @ _sample_directions(dimension, count))
        bins = np.minimum((coordinates * BIN_COUNT).astype(np.intp), BIN_COUNT - 1)
        return cls(
            dimension,
            np.bincount(bins.max(axis=0), minlength=BIN_COUNT) * 1.0,
            np.bincount(bins.ravel(), minlength=BIN_COUNT) / dimension,
        )

    def compute_p(self, t: float, df: float) -> float:
        """Return the probability that the largest absolute statistic exceeds |`t`|."""
        squared_radii = np.square(t * BIN_COUNT / (np.arange(BIN_COUNT) + 0.5))
        tails = (
            special.chdtrc(self.dimension, squared_radii)
            if np.isinf(df)
            else special.fdtrc(self.dimension, df, squared_radii / self.dimension)
        )
        marginal = self.marginal_counts @ tails
        ratio = self.max_counts @ tails / marginal if marginal else self.dimension
        return min(float(ratio * 2 * special.stdtr(df, -abs(t))), 1)

    def compute_critical_value(self, df: float, confidence: float) -> float:
        """Return the t at which `compute_p` is 1 − `confidence`."""
        alpha = 1 - confidence
        low, high = (float(compute_critical_t(df, 1 - alpha / m)) for m in (1, self.dimension))
        for _ in range(BISECTION_STEPS):
            middle = (low + high) / 2
            low, high = (middle, high) if self.compute_p(middle, df) > alpha else (low, middle)
        return (low + high) / 2


def _sample_directions(dimension: int, count: int) -> FloatArray:
    """Return `count` unit columns that cover the sphere evenly, from Richtmyer's sequence."""
    primes = (n for n in itertools.count(2) if all(n % k for k in range(2, math.isqrt(n) + 1)))
    steps = np.sqrt([*itertools.islice(primes, dimension)])
    points = special.ndtri(np.outer(steps, np.arange(1, count + 1)) % 1)
    return np.asarray(points / np.linalg.norm(points, axis=0))


def estimate_dunnett_contrasts(
    inference: CoefficientInference, weights: FloatArray
) -> list[Estimate]:
    """Return the contrasts `weights`, with simultaneous p values and intervals."""
    factors = (weights @ inference.covariance_factor)[inference.compute_se(weights) > 0]
    if len(factors) < 2:
        return inference.estimate_contrasts(weights)
    factors /= np.linalg.norm(factors, axis=1, keepdims=True)
    distribution = MaxTDistribution.from_correlation(factors @ factors.T)

    @cache
    def compute_critical(df: float) -> float:
        return distribution.compute_critical_value(df, inference.confidence)

    def adjust_p(contrast: Estimate) -> Estimate:
        if not (test := contrast.test):
            return contrast
        p = distribution.compute_p(test.statistic or 0, test.df or np.inf)
        return replace(contrast, test=replace(test, p=p))

    return [*map(adjust_p, inference.estimate_contrasts(weights, compute_critical))]
