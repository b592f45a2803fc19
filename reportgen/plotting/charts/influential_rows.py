"""The data with the influential rows marked, and the line with and without them."""

from reportgen.analysis import Analysis
from reportgen.models.base import SupportsPrediction
from reportgen.plotting.charts.chart import (
    MAX_MARKED_POINTS,
    Axis,
    Chart,
    Layer,
    Line,
    Panel,
    Points,
    UnavailableChartError,
)
from reportgen.plotting.charts.fit import build_axis_grid
from reportgen.plotting.charts.influence import MAX_LABELLED_ROWS, build_row_labels


def build_influential_row_chart(analysis: Analysis) -> Chart:
    if not (analysis.leave_one_out and analysis.fit.sample.numeric_predictors):
        raise UnavailableChartError
    sample = analysis.fit.sample
    influential_rows = analysis.leave_one_out.influence.influential_rows
    x, y = sample.numeric_predictors[0], sample.response
    marked_rows = influential_rows[:MAX_MARKED_POINTS]
    grid = build_axis_grid(x)
    layers: list[Layer] = [
        Points(x.raw, y.raw),
        Points(x.raw[marked_rows], y.raw[marked_rows], is_marked=True, legend="Influential"),
    ]
    if isinstance(fit := analysis.fit, SupportsPrediction):
        layers.append(Line(grid, fit.predict({x.name: x.encode(grid)}).fit, legend="All rows"))
    refit = analysis.leave_one_out.fit_without_influential_rows
    if refit and isinstance(refit, SupportsPrediction):
        refitted = refit.predict({x.name: x.encode(grid)}).fit
        layers.append(Line(grid, refitted, "other", legend="Without influential rows"))
    layers.append(build_row_labels(sample, influential_rows[:MAX_LABELLED_ROWS], x.raw, y.raw))
    return Chart((Panel(Axis.from_variable(x), Axis.from_variable(y), tuple(layers)),))
