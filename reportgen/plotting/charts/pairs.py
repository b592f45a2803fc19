"""The scatterplot matrix: scatterplots below the diagonal, histograms on it, correlations above."""

from collections.abc import Callable
from itertools import product

import numpy as np

from reportgen import numbers
from reportgen.analysis import Analysis
from reportgen.data.factors import Factor
from reportgen.data.variables import NumericVariable
from reportgen.plotting.charts.chart import (
    Axis,
    Bars,
    Chart,
    Layer,
    Panel,
    PanelText,
    Points,
    UnavailableChartError,
)
from reportgen.plotting.charts.fit import build_axis_grid
from reportgen.plotting.charts.views import MAX_SERIES, select_pairs_variables

BIN_COUNT = 12


def _compute_pearson_r(x: NumericVariable, y: NumericVariable) -> float:
    return float(np.corrcoef(x.values, y.values)[0, 1])


def build_pairs_chart(
    analysis: Analysis,
    symbol: str = "r",
    correlate: Callable[[NumericVariable, NumericVariable], float] = _compute_pearson_r,
) -> Chart:
    """Build the scatterplot matrix. `correlate` gives the coefficient that `symbol` names."""
    fit = analysis.fit
    variables = select_pairs_variables(fit)
    if len(variables) < 2:
        raise UnavailableChartError
    is_apa = analysis.config.style == "apa"
    groups = colour if isinstance(colour := fit.sample.extras.get("colour"), Factor) else None

    def build_layers(x: NumericVariable, y: NumericVariable) -> tuple[Layer, ...]:
        if x is y:
            return (_build_histogram(x),)
        if variables.index(x) < variables.index(y):
            return _build_scatter(x, y, groups)
        text = numbers.format_proportion(correlate(x, y))
        return (PanelText(f"{symbol} = {numbers.strip_leading_zero(text) if is_apa else text}"),)

    if len(variables) == 2:
        y, x = variables
        return Chart(
            (Panel(Axis.from_variable(x), Axis.from_variable(y), _build_scatter(x, y, groups)),)
        )
    panels = (
        Panel(
            Axis.from_variable(x),
            Axis("", lower_limit=0) if x is y else Axis.from_variable(y),
            build_layers(x, y),
        )
        for y, x in product(variables, repeat=2)
    )
    return Chart(tuple(panels), column_count=len(variables), is_matrix=True)


def _build_scatter(
    x: NumericVariable, y: NumericVariable, groups: Factor | None
) -> tuple[Layer, ...]:
    # Rows with x or y missing are not drawn, but keep the axes the same in every panel.
    if not groups or len(groups.levels) > MAX_SERIES:
        return (Points(x.raw, y.raw),)
    series = (
        Points(x.raw[groups.raw == code], y.raw[groups.raw == code], code, legend=level)
        for code, level in enumerate(groups.levels)
    )
    is_ungrouped = np.isnan(groups.raw)
    return Points(x.raw[is_ungrouped], y.raw[is_ungrouped], is_faint=True), *series


def _build_histogram(variable: NumericVariable) -> Bars:
    raw = variable.raw[~np.isnan(variable.raw)]
    edges = build_axis_grid(variable, raw, BIN_COUNT + 1)
    return Bars(edges, np.histogram(raw, edges)[0] * 1.0)
