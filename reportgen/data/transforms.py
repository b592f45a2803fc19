"""The transforms that can be applied to a variable, each with its inverse."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.arrays import BoolArray, FloatArray


@dataclass(frozen=True)
class BoxCox:
    """The estimate and confidence limits of λ in (y^λ − 1)/λ.

    `low` or `high` is None if that limit lies outside the search range.
    """

    estimate: float
    low: float | None
    high: float | None
    divisor: float = 1
    """A power of ten that y is divided by first, if y^λ would be negligible relative to 1."""

    def contains_power(self, power: float) -> bool:
        """Return whether the confidence interval contains `power`."""
        return (self.low is None or self.low <= power) and (self.high is None or power <= self.high)


@dataclass(frozen=True)
class Transform:
    name: str
    forward: Callable[[FloatArray], FloatArray]
    backward: Callable[[FloatArray], FloatArray]
    lower_bound: float = -math.inf
    """The lower bound of the domain."""
    includes_lower_bound: bool = False
    """Whether the lower bound itself is in the domain."""
    is_increasing: bool = True
    log_of_base: float | None = None
    """For a logarithm, the factor that converts it to the natural logarithm."""
    power: BoxCox | None = None

    def get_invalid_mask(self, values: FloatArray) -> BoolArray:
        """Return the mask of the `values` that are outside the domain."""
        return (
            values < self.lower_bound if self.includes_lower_bound else values <= self.lower_bound
        )

    @property
    def domain(self) -> str:
        """The domain in words, for error messages."""
        return (
            f"{self.lower_bound:g} or more"
            if self.includes_lower_bound
            else f"above {self.lower_bound:g}"
        )


def _invert_log10(values: FloatArray) -> FloatArray:
    return np.power(10.0, values)


# An interval limit can be negative, which no square root or reciprocal is. It is clipped at zero.
def _invert_sqrt(values: FloatArray) -> FloatArray:
    return np.square(np.maximum(values, 0))


def _invert_reciprocal(values: FloatArray) -> FloatArray:
    return np.where(values > 0, 1 / values, np.inf)


def _apply_box_cox(power: BoxCox, values: FloatArray) -> FloatArray:
    return np.asarray(np.expm1(power.estimate * np.log(values / power.divisor)) / power.estimate)


def _invert_box_cox(power: BoxCox, values: FloatArray) -> FloatArray:
    logs = np.log1p(np.maximum(power.estimate * values, -1)) / power.estimate
    return np.asarray(power.divisor * np.exp(logs))


def build_box_cox_transform(power: BoxCox) -> Transform:
    forward = partial(_apply_box_cox, power)
    backward = partial(_invert_box_cox, power)
    return replace(BOX_COX_PLACEHOLDER, forward=forward, backward=backward, power=power)


IDENTITY = Transform("none", np.asarray, np.asarray)
# The power depends on the model's terms. The logarithm is a placeholder until they are known.
BOX_COX_PLACEHOLDER = Transform("boxcox", np.log, np.exp, lower_bound=0)
TRANSFORMS = {
    transform.name: transform
    for transform in (
        Transform("log", np.log, np.exp, lower_bound=0, log_of_base=1),
        Transform("log10", np.log10, _invert_log10, lower_bound=0, log_of_base=math.log(10)),
        Transform("log1p", np.log1p, np.expm1, lower_bound=-1),
        Transform("sqrt", np.sqrt, _invert_sqrt, lower_bound=0, includes_lower_bound=True),
        Transform("inverse", np.reciprocal, _invert_reciprocal, lower_bound=0, is_increasing=False),
        BOX_COX_PLACEHOLDER,
    )
}
