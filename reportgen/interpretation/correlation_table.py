"""The rows of a correlation table: means, standard deviations and the lower triangle."""

import math
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from reportgen.data.variables import NumericVariable
from reportgen.interpretation.descriptives import DescriptiveStatistics, summarise_values
from reportgen.models.base import ModelFit
from reportgen.stats.inference import compute_t_test
from reportgen.stats.weighted_moments import compute_correlation
lazy from reportgen.models.correlation import CorrelationPair

CONVENTIONAL_LEVELS = (0.01, 0.001)


@runtime_checkable
class SupportsCorrelations(Protocol):
    def get_pair(self, first: NumericVariable, second: NumericVariable) -> CorrelationPair: ...


@dataclass(frozen=True)
class CorrelationCell:
    r: float
    mark_count: int
    """The number of significance levels that its p value is below."""


@dataclass(frozen=True)
class CorrelationRow:
    variable: NumericVariable
    summary: DescriptiveStatistics
    """On the scale on which the variable was correlated, before centring."""
    cells: list[CorrelationCell]


def get_significance_levels(alpha: float) -> list[float]:
    """Return the levels that one, two and three asterisks stand for, starting at `alpha`."""
    return [alpha, *(level for level in CONVENTIONAL_LEVELS if level < alpha)]


def build_correlation_rows(fit: ModelFit, alpha: float) -> list[CorrelationRow]:
    """Return a row for each numeric variable of `fit`, the response first.

    The correlations are the fit's own, with adjusted p values, or else Pearson's. Weighted
    correlations have no test.
    """
    sample, levels = fit.sample, get_significance_levels(alpha)
    variables = (*(() if sample.outcome else (sample.response,)), *sample.numeric_predictors)

    def build_cell(first: NumericVariable, second: NumericVariable) -> CorrelationCell:
        if isinstance(fit, SupportsCorrelations):
            pair = fit.get_pair(first, second)
            r, p = pair.value.estimate, pair.adjusted_p
        else:
            r, df = compute_correlation(first.values, second.values, sample.weights), sample.n - 2
            is_testable = abs(r) < 1 and sample.weights is None
            p = compute_t_test(r * math.sqrt(df / (1 - r**2)), df).p if is_testable else None
        return CorrelationCell(r, 0 if p is None else sum(p < level for level in levels))

    return [
        CorrelationRow(
            variable,
            summarise_values(variable.values + (variable.centre or 0), sample.weights),
            [build_cell(variable, other) for other in variables[:index]],
        )
        for index, variable in enumerate(variables)
    ]
