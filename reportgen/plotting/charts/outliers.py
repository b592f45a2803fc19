"""The scaled residuals of a robust fit against row number and leverage, with outliers marked."""

from reportgen.analysis import Analysis
from reportgen.arrays import FloatArray
from reportgen.models.robust.fit import OUTLIER_THRESHOLD, RobustFit
from reportgen.plotting.charts.chart import (
    MAX_MARKED_POINTS,
    Axis,
    Chart,
    Layer,
    Panel,
    Points,
    ReferenceLine,
)
from reportgen.plotting.charts.influence import MAX_LABELLED_ROWS, build_row_labels


def build_outlier_chart(analysis: Analysis[RobustFit]) -> Chart:
    fit = analysis.fit
    scores = fit.scaled_residuals
    outliers = fit.outliers[:MAX_MARKED_POINTS]

    def build_panel(axis: Axis, x: FloatArray, title: str) -> Panel:
        layers: tuple[Layer, ...] = (
            ReferenceLine(y=0),
            *(ReferenceLine(y=sign * OUTLIER_THRESHOLD, stroke="limit") for sign in (-1, 1)),
            Points(x, scores),
            Points(x[outliers], scores[outliers], is_marked=True),
            build_row_labels(fit.sample, outliers[:MAX_LABELLED_ROWS], x, scores),
        )
        return Panel(axis, Axis("Residual / robust SD"), layers, title)

    row_panel = build_panel(
        Axis("Row", has_integer_ticks=True), fit.sample.row_numbers * 1.0, "By row"
    )
    leverage_panel = build_panel(
        Axis("Leverage, h", lower_limit=0), fit.residuals.leverage, "By leverage"
    )
    return Chart((row_panel, leverage_panel), column_count=2)
