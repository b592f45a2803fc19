"""The influence chart: DFFITS, Cook's distance and leverage."""

import numpy as np

from reportgen.analysis import Analysis
from reportgen.arrays import FloatArray, IndexArray
from reportgen.data.sample import Sample
from reportgen.diagnostics.cooks_distance import CooksDistanceResult
from reportgen.plotting.charts.chart import (
    Axis,
    Chart,
    Layer,
    Line,
    Panel,
    PointLabels,
    Points,
    ReferenceLine,
    UnavailableChartError,
)

MAX_LABELLED_ROWS = 3
MAX_LABEL_LENGTH = 22
COOKS_CONTOURS = (0.5, 1.0)


def build_influence_chart(analysis: Analysis) -> Chart:
    if isinstance(diagnostic := analysis.diagnostics.get("influence"), CooksDistanceResult):
        return _build_cooks_distance_chart(diagnostic)
    if not analysis.leave_one_out:
        raise UnavailableChartError
    sample = analysis.fit.sample
    residuals = analysis.leave_one_out.residuals
    influence = analysis.leave_one_out.influence
    thresholds = influence.cutoffs
    most_influential = influence.influential_rows[:MAX_LABELLED_ROWS]

    def build_point_layers(x: FloatArray, y: FloatArray) -> tuple[Layer, ...]:
        return (
            Points(x, y),
            Points(x[most_influential], y[most_influential], is_marked=True),
            build_row_labels(sample, most_influential, x, y),
        )

    row_numbers = sample.row_numbers * 1.0
    row_axis = Axis("Row", has_integer_ticks=True)
    cooks_axis = Axis("Cook’s distance", lower_limit=0)
    cooks_line = ReferenceLine(y=thresholds.cooks, stroke="limit")
    dffits_lines = (ReferenceLine(y=sign * thresholds.dffits, stroke="limit") for sign in (-1, 1))
    h = np.linspace(1e-3, min(residuals.leverage.max() * 1.1, 1), 60)
    cooks_contours = (
        Line(
            h,
            sign * np.sqrt(distance * residuals.parameter_count * (1 - h) / h),
            "limit",
            sets_limits=False,
        )
        for distance in COOKS_CONTOURS
        for sign in (-1, 1)
    )
    odds = np.array([0, 1.1 * np.nanmax(residuals.leverage_odds)])
    residual_contours = (
        Line(odds, odds * residual**2 / residuals.parameter_count, "guide", sets_limits=False)
        for residual in (1, 2, 3)
    )
    guides: tuple[Layer, ...] = (
        ReferenceLine(y=0),
        ReferenceLine(x=min(thresholds.leverage, 1)),
        *cooks_contours,
    )
    panels = (
        Panel(
            row_axis,
            Axis("DFFITS"),
            (ReferenceLine(y=0), *dffits_lines, *build_point_layers(row_numbers, residuals.dffits)),
            "DFFITS",
        ),
        Panel(
            row_axis,
            cooks_axis,
            (cooks_line, *build_point_layers(row_numbers, residuals.cooks_distance)),
            "Cook’s distance",
        ),
        Panel(
            Axis("Leverage, h", lower_limit=0),
            Axis("Standardised residual"),
            (*guides, *build_point_layers(residuals.leverage, residuals.standardised)),
            "Residuals against leverage",
        ),
        Panel(
            Axis("h / (1 − h)", lower_limit=0),
            cooks_axis,
            (
                *residual_contours,
                cooks_line,
                *build_point_layers(residuals.leverage_odds, residuals.cooks_distance),
            ),
            "Cook’s distance against leverage",
        ),
    )
    return Chart(panels, column_count=2)


def _build_cooks_distance_chart(diagnostic: CooksDistanceResult) -> Chart:
    """Plot Cook's distance by row or by group, and label the largest."""
    cooks = diagnostic.cooks_distance
    sample = diagnostic.fit.sample
    most_influential = np.argsort(cooks)[-1:]
    x = np.arange(len(cooks)) + 1.0 if diagnostic.group else sample.row_numbers * 1.0
    group_label = PointLabels(
        x[most_influential], cooks[most_influential], (str(diagnostic.group)[:MAX_LABEL_LENGTH],)
    )
    layers = (
        Line(
            np.array([x.min(), x.max()]),
            np.full(2, diagnostic.threshold),
            "limit",
            sets_limits=False,
        ),
        Points(x, cooks),
        Points(x[most_influential], cooks[most_influential], is_marked=True),
        group_label if diagnostic.group else build_row_labels(sample, most_influential, x, cooks),
    )
    x_axis = Axis(
        "Group, in the order of the levels" if diagnostic.group else "Row", has_integer_ticks=True
    )
    return Chart((Panel(x_axis, Axis("Cook’s distance", lower_limit=0), layers),))


def build_row_labels(
    sample: Sample, indices: IndexArray, x: FloatArray, y: FloatArray
) -> PointLabels:
    """Label the rows at `indices` by ID, or by row number if the ID is missing or too long."""
    identifiers = map(sample.identify_row, indices)
    texts = (
        identifier.id
        if identifier.id and len(identifier.id) <= MAX_LABEL_LENGTH
        else str(identifier.number)
        for identifier in identifiers
    )
    return PointLabels(x[indices], y[indices], tuple(texts))
