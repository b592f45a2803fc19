"""A robust line or a major axis, with the least-squares line for comparison."""

from collections.abc import Mapping

from reportgen import numbers
from reportgen.analysis import Analysis
from reportgen.models.base import is_straight_line
from reportgen.models.major_axis import AxisFit
from reportgen.models.robust.fit import RobustFit, RobustMethod
from reportgen.plotting.charts.chart import (
    MAX_MARKED_POINTS,
    Axis,
    Band,
    Chart,
    Layer,
    Line,
    Panel,
    Points,
    UnavailableChartError,
)
from reportgen.plotting.charts.fit import build_axis_grid
from reportgen.plotting.charts.influence import MAX_LABELLED_ROWS, build_row_labels

ROBUST_LEGENDS: Mapping[RobustMethod, str] = {
    "theil_sen": "Theil–Sen",
    "siegel": "Repeated medians",
    "huber": "Huber",
    "lts": "Least trimmed squares",
}


def build_axis_chart(analysis: Analysis[AxisFit]) -> Chart:
    fit = analysis.fit
    legend = "Standardised major axis" if fit.is_standardised else "Major axis"
    return _build_chart(fit, _build_lines(fit, legend))


def build_robust_line_chart(analysis: Analysis[RobustFit]) -> Chart:
    fit = analysis.fit
    if not is_straight_line(fit.design):
        raise UnavailableChartError
    x, y = fit.sample.numeric_predictors[0], fit.sample.response
    layers = _build_lines(fit, ROBUST_LEGENDS[fit.method_name])
    if fit.has_confidence_band:
        grid = build_axis_grid(x)
        bands = fit.predict({x.name: x.encode(grid)})
        legend = f"{numbers.format_plain(100 * analysis.config.confidence)}% confidence band"
        layers.insert(0, Band(grid, bands.ci_low, bands.ci_high, legend=legend))
    if fit.scale and (outliers := fit.outliers[:MAX_MARKED_POINTS]).size:
        layers.append(Points(x.raw[outliers], y.raw[outliers], is_marked=True, legend="Outlying"))
        layers.append(build_row_labels(fit.sample, outliers[:MAX_LABELLED_ROWS], x.raw, y.raw))
    return _build_chart(fit, layers)


def _build_lines(fit: RobustFit | AxisFit, legend: str) -> list[Layer]:
    """Return the data, the least-squares line, and the line of `fit` under `legend`."""
    x = fit.sample.numeric_predictors[0]
    grid = build_axis_grid(x)
    values = {x.name: x.encode(grid)}
    return [
        Points(x.raw, fit.sample.response.raw),
        Line(grid, fit.ols_fit.predict(values).fit, "other", legend="Least squares"),
        Line(grid, fit.predict(values).fit, legend=legend),
    ]


def _build_chart(fit: RobustFit | AxisFit, layers: list[Layer]) -> Chart:
    x, y = fit.sample.numeric_predictors[0], fit.sample.response
    return Chart((Panel(Axis.from_variable(x), Axis.from_variable(y), tuple(layers)),))
