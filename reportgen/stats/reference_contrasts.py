"""Contrasts in the direction and unit of the text: each level against the reference, per step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from reportgen.data.factors import Factor, Variable
from reportgen.data.variables import NumericVariable
from reportgen.stats.contrasts import (
    GridPoint,
    get_grid_values,
    split_focal_variable,
    to_predictor_values,
)
from reportgen.stats.design import Design, Regressor, Term
from reportgen.stats.inference import CoefficientInference, Estimate

PERCENT_STEP = 10

type ContrastKind = Literal["level", "indicator", "step", "percent", "quartiles"]


@dataclass(frozen=True)
class ReferenceContrast:
    """The change in the linear predictor as `variable` goes from `start` to `end`.

    Both are in the data's units, or are level codes for a factor.
    """

    variable: Variable
    kind: ContrastKind
    start: float
    end: float
    grid_point: GridPoint
    """The values of the moderators. Empty if there are none, or if they are at their means."""
    value: Estimate


def get_effect_step(predictor: NumericVariable) -> float:
    """Return the increment of `predictor` that effects are given per: in percent for a log.

    The default is 1, or a power of ten near the SD if that is outside [0.1, 100).
    """
    if predictor.transform.log_of_base:
        return PERCENT_STEP
    sd = predictor.raw_sd
    return predictor.per or (1 if 0.1 <= sd < 100 else 10.0 ** math.floor(math.log10(sd)))


def get_coefficient_step(variable: Variable) -> float:
    """Return the increment of `variable` that its coefficient is shown per.

    It is 1 for a factor, a transformed variable or a polynomial, whose coefficients are not
    effects per unit of the data.
    """
    if isinstance(variable, Factor) or variable.is_transformed or variable.degree > 1:
        return 1
    return get_effect_step(variable)


def get_regressor_step(regressor: Regressor | None) -> float:
    """Return the factor that scales the coefficient of `regressor` to its variables' steps."""
    components = regressor.components if regressor else ()
    return math.prod(get_coefficient_step(part.variable) for part in components)


def is_indicator(variable: Variable) -> bool:
    """Return whether `variable` is a unitless numeric column of 0 and 1, which codes two groups."""
    if isinstance(variable, Factor) or variable.unit or variable.is_transformed:
        return False
    return variable.per in (None, 1) and bool(((variable.raw == 0) | (variable.raw == 1)).all())


def compute_reference_contrasts(
    design: Design, inference: CoefficientInference
) -> list[ReferenceContrast]:
    """Return the contrasts of every predictor of `design`, in the order of the predictors.

    The focal variable of an interaction has them at each grid point of its moderators. A moderator
    of a numeric variable has its own where that variable is at its mean.
    """
    pairs: dict[tuple[Variable, tuple[Variable, ...]], None] = {}
    for term in design.highest_order_terms:
        focal, moderators = split_focal_variable(term)
        pairs[focal, moderators] = None
        remainder = Term(moderators)
        if len(moderators) == 1 and not any(
            remainder.is_marginal_to(other) for other in design.interactions if other != term
        ):
            pairs[moderators[0], (focal,) if focal.is_categorical else ()] = None
    return [
        contrast
        for focal, moderators in sorted(pairs, key=lambda pair: design.predictors.index(pair[0]))
        for grid_point in product(*map(get_grid_values, moderators))
        for contrast in _iter_contrasts(design, inference, focal, grid_point)
    ]


def _iter_contrasts(
    design: Design, inference: CoefficientInference, variable: Variable, grid_point: GridPoint
) -> Iterator[ReferenceContrast]:
    kind, (start, *ends) = _choose_compared_values(variable)
    values = {variable.name: variable.encode(np.array([start, *ends]))}
    matrix = design.build_matrix({**values, **to_predictor_values([grid_point] * (len(ends) + 1))})
    for end, value in zip(ends, inference.estimate_contrasts(matrix[1:] - matrix[0]), strict=True):
        yield ReferenceContrast(variable, kind, start, end, grid_point, value)


def _choose_compared_values(variable: Variable) -> tuple[ContrastKind, list[float]]:
    """Return the kind of contrast, and the reference value followed by those compared with it."""
    if isinstance(variable, Factor):
        return "level", [float(code) for code in range(len(variable.levels))]
    if is_indicator(variable):
        return "indicator", [0, 1]
    if variable.degree == 1 and not variable.is_transformed:
        return "step", [0, get_effect_step(variable)]
    if variable.degree == 1 and variable.transform.log_of_base:
        return "percent", [1, 1 + PERCENT_STEP / 100]
    # On a curve the effect of a step depends on where it starts.
    quartiles = np.quantile(variable.raw, [0.25, 0.75], method="nearest")
    limits = quartiles if np.ptp(quartiles) else (variable.raw.min(), variable.raw.max())
    return "quartiles", [float(limit) for limit in limits]
