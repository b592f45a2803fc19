"""Case-resampling bootstrap of the covariance, for estimators without a closed form for it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.stats.least_squares import (
    DependentColumnError,
    LeastSquaresSolution,
    factorize_covariance,
    solve_least_squares,
)

CoefficientFunction = Callable[[FloatArray, FloatArray], FloatArray]
"""Maps a design matrix and a response to coefficients."""

# A few resamples contain so many outliers that the fit breaks down, and would dominate a plain
# standard deviation. So each tail is winsorised, which scales a normal SD by the second constant.
WINSORIZED_FRACTION, WINSORIZED_SD_RATIO = 0.025, 0.9553
MIN_ROWS_PER_COEFFICIENT = 100


@dataclass(frozen=True, eq=False)
class BootstrapResult:
    covariance_factor: FloatArray
    resample_size: int
    """Rows per resample. If it is below n, the covariance is rescaled to n rows."""
    rank_deficient_count: int
    """Number of resamples from which the model could not be estimated."""


def bootstrap_covariance(
    method: CoefficientFunction,
    matrix: FloatArray,
    y: FloatArray,
    solution: LeastSquaresSolution,
    *,
    resamples: int,
    seed: int,
    min_rows: int,
) -> BootstrapResult:
    """Estimate the covariance of `method(matrix, y)` from `resamples` resamples of the rows.

    `solution` is the least-squares fit, in whose basis the coefficients are nearly uncorrelated.
    The covariance is zero if over half of the resamples are rank deficient.
    """
    (n, p), rng = matrix.shape, np.random.default_rng(seed)
    resample_size = min(n, max(min_rows, MIN_ROWS_PER_COEFFICIENT * p))
    draws = []
    for _ in range(resamples):
        rows = rng.integers(n, size=resample_size)
        if _has_full_rank(solution.q_matrix[rows]):
            draws.append(method(matrix[rows], y[rows]))
    rank_deficient_count = resamples - len(draws)
    if rank_deficient_count > resamples / 2:
        return BootstrapResult(np.zeros((p, p)), resample_size, rank_deficient_count)
    coordinates = np.linalg.solve(solution.r_inverse, (draws - np.median(draws, axis=0)).T).T
    coordinates = np.clip(
        coordinates,
        *np.quantile(coordinates, [WINSORIZED_FRACTION, 1 - WINSORIZED_FRACTION], axis=0),
    )
    covariance = (
        np.atleast_2d(np.cov(coordinates, rowvar=False))
        * resample_size
        / n
        / WINSORIZED_SD_RATIO**2
    )
    return BootstrapResult(
        solution.r_inverse @ factorize_covariance(covariance), resample_size, rank_deficient_count
    )


def _has_full_rank(columns: FloatArray) -> bool:
    try:
        solve_least_squares(columns, columns[:, 0], intercept=False)
    except DependentColumnError:
        return False
    return True
