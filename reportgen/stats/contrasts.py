"""Marginal means, simple slopes and their contrasts, from any `CoefficientInference`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.data.factors import Factor, Variable
from reportgen.data.variables import NumericVariable
from reportgen.stats.design import Design, PredictorValues, Term
from reportgen.stats.inference import CoefficientInference, Estimate
from reportgen.stats.multiple_testing import estimate_fdr_contrasts, estimate_tukey_contrasts


@dataclass(frozen=True)
class GridValue:
    """A level of a factor, or a low, middle or high value of a numeric variable."""

    variable: Variable
    value: float
    """On the model's scale."""
    name: str

    @property
    def raw_value(self) -> float:
        """The value in the data's units, or the level's code for a factor."""
        if isinstance(self.variable, Factor):
            return self.value
        return float(self.variable.decode(np.array([self.value]))[0])


GridPoint = tuple[GridValue, ...]


def get_grid_method(variable: NumericVariable) -> str:
    """Return how the grid values of `variable` are chosen: values, sd, percentiles or ends."""
    return _choose_grid(variable.values)[0]


def _choose_grid(values: FloatArray) -> tuple[str, FloatArray]:
    """Return a method and its grid: the mean ± 1 SD, unless that is outside the observed range."""
    if len(distinct := np.unique(values)) <= 3:
        return "values", distinct
    grid = values.mean() + values.std(ddof=1) * np.array([-1, 0, 1])
    if distinct[0] <= grid[0] and grid[-1] <= distinct[-1]:
        return "sd", grid
    grid = np.unique(np.quantile(values, [0.16, 0.5, 0.84]))
    return ("percentiles", grid) if len(grid) == 3 else ("ends", distinct[[0, -1]])


def get_grid_values(variable: Variable) -> list[GridValue]:
    """Return the levels of a factor, or the low, middle and high values of a numeric variable."""
    if isinstance(variable, Factor):
        return [GridValue(variable, code, level) for code, level in enumerate(variable.levels)]
    grid = _choose_grid(variable.values)[1]
    names = ("low", "middle", "high") if len(grid) == 3 else ("low", "high")
    ordered = grid if variable.transform.is_increasing else grid[::-1]
    return [GridValue(variable, float(v), name) for v, name in zip(ordered, names, strict=True)]


def to_predictor_values(grid_points: Sequence[GridPoint]) -> PredictorValues:
    """Transpose `grid_points` into one array for each predictor."""
    columns = zip(*grid_points, strict=True)
    return {
        column[0].variable.name: np.array([grid_value.value for grid_value in column], dtype=float)
        for column in columns
    }


@dataclass(frozen=True)
class MarginalEstimate:
    """A marginal mean or a simple slope at one grid point."""

    grid_point: GridPoint
    value: Estimate

    @property
    def key(self) -> str:
        return ", ".join(setting.name for setting in self.grid_point)


@dataclass(frozen=True)
class PairwiseDifference:
    """The contrast `first` minus `second`."""

    first: MarginalEstimate
    second: MarginalEstimate
    value: Estimate


@dataclass(frozen=True)
class MarginalComparison:
    """The effect of a focal variable at each grid point of its moderators.

    The estimates are slopes for a numeric variable. For a factor they are means, and its level is
    the last value of each grid point.
    """

    term: Term
    focal: Variable
    moderators: tuple[Variable, ...]
    estimates: tuple[MarginalEstimate, ...]
    differences: tuple[PairwiseDifference, ...]


def split_focal_variable(term: Term) -> tuple[Variable, tuple[Variable, ...]]:
    """Return the focal variable of `term`, numeric if possible, and its moderators."""
    focal = min(term.variables, key=lambda variable: variable.is_categorical)
    return focal, tuple(variable for variable in term.variables if variable is not focal)


def compute_marginal_comparisons(
    design: Design, inference: CoefficientInference
) -> tuple[MarginalComparison, ...]:
    """Return a comparison for every factor and interaction that no other term contains."""
    return tuple(
        compute_marginal_comparison(term, design, inference)
        for term in design.highest_order_terms
        if len(term.variables) > 1 or term.variables[0].is_categorical
    )


def compute_marginal_comparison(
    term: Term, design: Design, inference: CoefficientInference
) -> MarginalComparison:
    """Return the means or slopes of `term`, averaged over the other variables it interacts with."""
    focal, moderators = split_focal_variable(term)
    grid: list[GridPoint] = list(product(*map(get_grid_values, moderators)))
    items: list[MarginalEstimate] = []
    differences: list[PairwiseDifference] = []

    def add_estimates(rows: list[GridPoint], weights: FloatArray, is_pairwise: bool) -> None:
        estimates = [
            MarginalEstimate(*pair)
            for pair in zip(rows, inference.estimate_contrasts(weights), strict=True)
        ]
        items.extend(estimates)
        if not is_pairwise:
            return
        first, second = np.array(list(combinations(range(len(rows)), 2))).T
        pair_weights = weights[first] - weights[second]
        contrasts = (
            estimate_tukey_contrasts(inference, pair_weights, len(rows))
            if focal.is_categorical
            else estimate_fdr_contrasts(inference, pair_weights)
        )
        pairs = zip(first, second, contrasts, strict=True)
        differences.extend(
            PairwiseDifference(estimates[i], estimates[j], contrast) for i, j, contrast in pairs
        )

    if isinstance(focal, NumericVariable):
        has_only_factors = all(moderator.is_categorical for moderator in moderators)
        add_estimates(
            grid,
            design.build_slope_contrasts(focal, to_predictor_values(grid)),
            is_pairwise=has_only_factors,
        )
    else:
        for grid_point in grid:
            rows = [(*grid_point, level) for level in get_grid_values(focal)]
            matrix = design.build_matrix(to_predictor_values(rows))
            add_estimates(rows, matrix, is_pairwise=focal.contrast_plan is None)
    return MarginalComparison(term, focal, moderators, tuple(items), tuple(differences))


def format_contrast_key(first: str, second: str) -> str:
    """Return the results.json key of `first` minus `second`, parenthesising a name with " - "."""
    return " - ".join(f"({name})" if " - " in name else name for name in (first, second))


def serialize_comparisons(comparisons: Sequence[MarginalComparison]) -> dict[str, object]:
    """Return the entries of results.json for `comparisons`."""
    results: dict[str, dict[str, object]] = {}
    for marginal in comparisons:
        items = {item.key: item.value for item in marginal.estimates}
        contrasts = {
            format_contrast_key(pair.first.key, pair.second.key): pair.value
            for pair in marginal.differences
        }
        if not marginal.moderators:
            results.setdefault("means", {})[marginal.term.key] = items
            results.setdefault("mean_contrasts", {})[marginal.term.key] = contrasts
            continue
        grid_points = {
            i.key: {
                s.variable.name: s.name if s.variable.is_categorical else s.raw_value
                for s in i.grid_point
            }
            for i in marginal.estimates
        }
        estimates_key = "means" if marginal.focal.is_categorical else "slopes"
        results.setdefault("simple_effects", {})[marginal.term.key] = {
            "of": marginal.focal.name,
            "at": grid_points,
            estimates_key: items,
            "contrasts": contrasts,
        }
        if estimates_key == "slopes" and contrasts and len(marginal.moderators) == 1:
            results |= {"slopes": dict(items), "slope_contrasts": dict(contrasts)}
    return dict(results)
