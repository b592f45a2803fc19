"""Minimisation of a mixed model's deviance, ending with the Hessian that its tests need.

A quasi-Newton search starts from a finite-difference Hessian, and so needs a third of the
factorisations that scipy's BFGS does. It also avoids importing `scipy.optimize`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.errors import ReportError
from reportgen.stats.inference import CoefficientInference
from reportgen.stats.satterthwaite import SatterthwaiteInference

MAX_RESTARTS, MAX_QUASI_NEWTON_STEPS, MAX_HALVINGS = 15, 40, 25
DIFFERENCE_STEP, MAX_STEP = 1e-5, 1.5
# Tolerances for the Newton decrement, which is twice the expected fall in the deviance.
SEARCH_TOLERANCE, CONVERGENCE_TOLERANCE = 1e-11, 1e-8
# Where rounding error stops the search, this decrement is within 0.01 standard errors.
STALLED_TOLERANCE = 1e-4
MIN_CURVATURE, SADDLE_CURVATURE, SADDLE_STEP = 1e-7, -1e-3, 0.5


class DeviancePoint(Protocol):
    """A deviance function, evaluated lazily at one value of its parameters."""

    @property
    def parameters(self) -> FloatArray: ...

    @property
    def deviance(self) -> float: ...

    @property
    def gradient(self) -> FloatArray: ...

    def move_to(self, parameters: FloatArray) -> Self: ...


@dataclass(frozen=True, eq=False)
class Minimum[PointT: DeviancePoint]:
    point: PointT
    hessian: FloatArray
    covariance_derivatives: FloatArray
    """Those of the search's `get_covariance`, in each parameter."""

    @property
    def error_directions(self) -> FloatArray:
        """F, where `F @ F.T` is the covariance of the parameters that the deviance identifies."""
        eigenvalues, eigenvectors = np.linalg.eigh(self.hessian)
        is_identified = eigenvalues > MIN_CURVATURE
        return np.asarray(eigenvectors[:, is_identified] * np.sqrt(2 / eigenvalues[is_identified]))

    def add_satterthwaite_df(
        self, model: CoefficientInference, root: FloatArray
    ) -> SatterthwaiteInference:
        """`root` is the factor of `model`, in the coordinates of `covariance_derivatives`."""
        inverse_root = np.linalg.inv(root)
        derivatives = inverse_root @ self.covariance_derivatives @ inverse_root.T
        changes = np.tensordot(self.error_directions.T, derivatives, 1)
        return SatterthwaiteInference(
            model.coefficients, model.covariance_factor, model.df, model.confidence, changes
        )


def _differentiate[PointT: DeviancePoint](
    point: PointT, get_covariance: Callable[[PointT], FloatArray]
) -> tuple[FloatArray, FloatArray]:
    """Return forward differences of the gradient and of `get_covariance`, in each parameter."""
    gradients, covariances = [], []
    for step in DIFFERENCE_STEP * np.eye(len(point.parameters)):
        neighbour = point.move_to(point.parameters + step)
        gradients.append(neighbour.gradient - point.gradient)
        covariances.append(get_covariance(neighbour) - get_covariance(point))
    return np.array(gradients) / DIFFERENCE_STEP, np.array(covariances) / DIFFERENCE_STEP


def minimize_deviance[PointT: DeviancePoint](
    point: PointT, get_covariance: Callable[[PointT], FloatArray] = lambda _: np.empty((0, 0))
) -> Minimum[PointT]:
    """Search from `point` for a local minimum. Raise `ReportError` if none is reached."""
    decrement = np.inf
    for _ in range(MAX_RESTARTS if np.isfinite(_get_deviance(point)) else 0):
        rows, derivatives = _differentiate(point, get_covariance)
        if not np.isfinite(hessian := (rows + rows.T) / 2).all():
            break
        eigenvalues, eigenvectors = np.linalg.eigh(hessian)
        # Absolute eigenvalues make every step a descent direction.
        inverse = eigenvectors / np.maximum(abs(eigenvalues), MIN_CURVATURE) @ eigenvectors.T
        decrement = point.gradient @ inverse @ point.gradient
        if decrement > CONVERGENCE_TOLERANCE:
            better = _run_quasi_newton(point, inverse)
        elif eigenvalues[0] < SADDLE_CURVATURE:
            # A zero variance is always a stationary point, but not always a minimum.
            better = _search_line(point, SADDLE_STEP * eigenvectors[:, 0]) or point
        else:
            return Minimum(point, hessian, derivatives)
        if better.deviance > point.deviance - _get_rounding_error(point):
            if decrement < STALLED_TOLERANCE:
                return Minimum(better, hessian, derivatives)
            break
        point = better
    raise ReportError(
        f"the mixed model did not converge (Newton decrement {decrement:.2g}, tolerance "
        f"{CONVERGENCE_TOLERANCE:g}). Remove random slopes, or a grouping that has few levels.",
        ("model",),
    )


def _run_quasi_newton[PointT: DeviancePoint](point: PointT, inverse: FloatArray) -> PointT:
    """Take BFGS steps from `point`, where `inverse` approximates the inverse Hessian."""
    for _ in range(MAX_QUASI_NEWTON_STEPS):
        step = -inverse @ point.gradient
        if -step @ point.gradient < SEARCH_TOLERANCE:
            break
        if not (better := _search_line(point, step * min(1, MAX_STEP / abs(step).max()))):
            break
        step, change = better.parameters - point.parameters, better.gradient - point.gradient
        point = better
        if (curvature := step @ change) <= 0:
            break
        projection = np.eye(len(step)) - np.outer(step, change) / curvature
        inverse = projection @ inverse @ projection.T + np.outer(step, step) / curvature
    return point


def _search_line[PointT: DeviancePoint](point: PointT, step: FloatArray) -> PointT | None:
    """Halve `step` until the deviance falls, to within rounding error."""
    limit = point.deviance + _get_rounding_error(point)
    candidates = (point.move_to(point.parameters + step / 2**i) for i in range(MAX_HALVINGS))
    return next((candidate for candidate in candidates if _get_deviance(candidate) < limit), None)


def _get_rounding_error(point: DeviancePoint) -> float:
    return 1e-13 * abs(point.deviance) + 1e-11


def _get_deviance(point: DeviancePoint) -> float:
    """Return the deviance at `point`, or infinity where it cannot be evaluated."""
    try:
        with np.errstate(all="ignore"):
            return point.deviance if np.isfinite(point.deviance) else np.inf
    except np.linalg.LinAlgError:
        return np.inf
