"""Holm's step-down adjustment of p values."""

import numpy as np

from reportgen.arrays import FloatArray


def adjust_holm(p: FloatArray) -> FloatArray:
    """Return Holm's adjustment of the p values `p`, in the same order."""
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
