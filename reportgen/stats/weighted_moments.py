"""Standard deviations and correlations of rows that may have precision or sampling weights.

They equal those of R's `cov.wt`, and do not depend on the scale of the weights.
"""

import numpy as np

from reportgen.arrays import FloatArray


def compute_sd(values: FloatArray, weights: FloatArray | None) -> float:
    """Return the sample standard deviation of `values`, or 0 for a single value."""
    if len(values) < 2:
        return 0.0
    return float(values.std(ddof=1) if weights is None else np.cov(values, aweights=weights) ** 0.5)


def compute_correlation(x: FloatArray, y: FloatArray, weights: FloatArray | None) -> float:
    """Return Pearson's correlation of `x` and `y`."""
    covariance = np.cov(x, y, aweights=weights)
    x_sd, y_sd = np.sqrt(np.diag(covariance))
    return float(np.clip(covariance[0, 1] / x_sd / y_sd, -1, 1))
