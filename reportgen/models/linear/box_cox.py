"""Maximum-likelihood estimation of the response's power transformation (Box and Cox, 1964)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.arrays import FloatArray
from reportgen.data.sample import Sample
from reportgen.data.transforms import BoxCox, build_box_cox_transform
from reportgen.errors import ReportError
from reportgen.stats.least_squares import LeastSquaresSolution

# As in R's car package.
MAX_POWER = 3.0
INVERSE_GOLDEN_RATIO = (5**0.5 - 1) / 2
# Where a power of the values is smaller than this, subtracting 1 would lose its digits.
MIN_LOG_MAGNITUDE = np.log(1e-4)


def apply_box_cox(sample: Sample, solution: LeastSquaresSolution, confidence: float) -> Sample:
    """Return `sample` with its response transformed by the maximum-likelihood power.

    `solution` is any least-squares solution with the model's design matrix.
    """
    response = sample.response
    if solution.df < 2:
        raise ReportError(
            "there are too few rows to estimate a Box–Cox power as well as the coefficients. "
            "Choose a transform such as log instead.",
            ("variables", response.name, "transform"),
        )
    logs = np.log(response.raw)
    sqrt_weights = np.ones_like(logs) if sample.weights is None else np.sqrt(sample.weights)
    deviance = _build_profile_deviance(logs, solution.q_matrix, sqrt_weights)
    grid = np.linspace(-MAX_POWER, MAX_POWER, 13)
    best_index = int(np.argmin([deviance(power) for power in grid]))
    best_power = _minimize_golden_section(
        deviance, grid[max(best_index - 1, 0)], grid[min(best_index + 1, len(grid) - 1)]
    )
    limit = deviance(best_power) + float(special.chdtri(1, 1 - confidence))
    low, high = (
        _minimize_golden_section(
            lambda power: abs(deviance(power) - limit), *sorted((best_power, bound)), tolerance=1e-4
        )
        if deviance(bound) > limit
        else None
        for bound in (-MAX_POWER, MAX_POWER)
    )
    needs_rescaling = best_power * np.median(logs) < MIN_LOG_MAGNITUDE
    divisor = 10.0 ** round(np.median(logs) / np.log(10)) if needs_rescaling else 1.0
    response = replace(
        response,
        transform=build_box_cox_transform(BoxCox(best_power, low, high, divisor)),
        centre=None,
    )
    if sample.response.centre is not None:
        response = replace(response, centre=float(response.values.mean()))
    return replace(sample, response=response)


def _build_profile_deviance(
    logs: FloatArray, q_matrix: FloatArray, sqrt_weights: FloatArray
) -> Callable[[float], float]:
    """Return the profile deviance as a function of the power, given the response's `logs`.

    After division by the geometric mean, the transformation's Jacobian is 1 at every power.
    """
    centred = logs - logs.mean()
    # A model through the origin cannot absorb the constant by which the two forms differ.
    constant = sqrt_weights - q_matrix @ (q_matrix.T @ sqrt_weights)
    through_origin = abs(constant).max() > 1e-8 * sqrt_weights.max()

    def compute_deviance(power: float) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            values = sqrt_weights * centred * special.exprel(power * centred)
            residuals = values - q_matrix @ (q_matrix.T @ values)
            if through_origin:
                residuals += constant * logs.mean() * special.exprel(-power * logs.mean())
            return float(
                np.nan_to_num(len(logs) * np.log(residuals @ residuals + 1e-300), nan=np.inf)
            )

    return compute_deviance


def _minimize_golden_section(
    function: Callable[[float], float], low: float, high: float, *, tolerance: float = 1e-7
) -> float:
    """Return the minimiser of a unimodal `function` between `low` and `high`."""
    inner = low + INVERSE_GOLDEN_RATIO * (high - low)
    value = function(inner)
    while abs(high - low) > tolerance:
        other = high - INVERSE_GOLDEN_RATIO * (high - low)
        if (other_value := function(other)) < value:
            high, inner, value = inner, other, other_value
        else:
            low, high = high, other
    return float(inner)
