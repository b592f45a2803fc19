"""Binning and kernel smoothing, in time about linear in the number of rows."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import FloatArray, IndexArray

MAX_SMOOTHER_BINS = 200


def assign_quantile_bins(x: FloatArray, max_bins: int) -> IndexArray:
    """Return each row's index among at most `max_bins` quantile bins of `x`. Ties share a bin."""
    distinct, indices = np.unique(x, return_inverse=True)
    # Fitted values that should be equal differ by rounding error.
    is_new_value = np.diff(distinct, prepend=distinct[:1]) > 1e-12 * abs(distinct).max(initial=0)
    indices = np.cumsum(is_new_value)[indices]
    if len(counts := np.bincount(indices)) <= max_bins:
        return indices
    middle_ranks = (np.cumsum(counts) - counts / 2) / len(x)
    return np.asarray(
        np.unique((middle_ranks * max_bins).astype(int), return_inverse=True)[1][indices]
    )


def compute_group_means(bins: IndexArray, values: FloatArray) -> FloatArray:
    """Return the mean of `values` for each index in `bins`."""
    return np.asarray(np.bincount(bins, values) / np.bincount(bins))


@dataclass(frozen=True, eq=False)
class KernelSmoother:
    """A smoother over binned rows, with a Gaussian kernel on the ranks of x."""

    x: FloatArray
    y: FloatArray
    counts: FloatArray

    @classmethod
    def from_points(cls, x: FloatArray, y: FloatArray) -> KernelSmoother:
        is_finite = np.isfinite(y)
        bins = assign_quantile_bins(x[is_finite], MAX_SMOOTHER_BINS)
        return cls(
            compute_group_means(bins, x[is_finite]),
            compute_group_means(bins, y[is_finite]),
            np.bincount(bins) * 1.0,
        )

    def _compute_kernel_weights(self, x_new: FloatArray, window_size: float) -> FloatArray:
        ranks = np.cumsum(self.counts) - self.counts / 2
        distance = np.interp(x_new, self.x, ranks)[:, None] - ranks
        # This bandwidth gives an effective sample size of `window_size`.
        exponent = np.square(distance / (window_size / (2 * np.sqrt(np.pi)))) / 2
        return np.asarray(np.exp(exponent.min(axis=1, keepdims=True) - exponent))

    def predict_local_mean(
        self, x_new: FloatArray, window_size: float
    ) -> tuple[FloatArray, FloatArray]:
        """Return the mean of y over about `window_size` rows near `x_new`, and its effective n."""
        kernel = self._compute_kernel_weights(x_new, window_size)
        total = kernel @ self.counts
        return kernel @ (self.counts * self.y) / total, total**2 / (kernel**2 @ self.counts)

    def predict_local_linear(self, x_new: FloatArray, window_size: float) -> FloatArray:
        """Return the local linear fit at `x_new`.

        Unlike a mean, it does not flatten at the ends.
        """
        weights = self._compute_kernel_weights(x_new, window_size) * self.counts
        weights /= weights.sum(axis=1, keepdims=True)
        centre = weights @ self.x
        offset = self.x - centre[:, None]
        variance = (weights * offset**2).sum(axis=1)
        slope = (weights * offset) @ self.y / np.where(variance > 0, variance, 1)
        return np.asarray(weights @ self.y + slope * (x_new - centre))
