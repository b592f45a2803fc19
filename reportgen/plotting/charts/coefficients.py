"""The standardised slopes with their intervals, largest first."""

import numpy as np

from reportgen.analysis import Analysis
from reportgen.plotting.charts.chart import (
    MAX_PLOTTED_COEFFICIENTS,
    Axis,
    Chart,
    Intervals,
    Panel,
    ReferenceLine,
    UnavailableChartError,
)
from reportgen.words import to_sentence_case


def build_coefficient_chart(analysis: Analysis) -> Chart:
    slopes = [
        (coefficient.regressor.components[0].variable.label, coefficient.standardised)
        for coefficient in analysis.fit.coefficients
        if coefficient.standardised and coefficient.regressor
    ]
    if not slopes:
        raise UnavailableChartError
    largest = sorted(slopes, key=lambda slope: abs(slope[1].estimate))[-MAX_PLOTTED_COEFFICIENTS:]
    estimates, low, high = np.array(
        [(value.estimate, value.low, value.high) for _, value in largest], dtype=float
    ).T
    intervals = Intervals(np.arange(len(largest)) * 1.0, estimates, low, high, is_horizontal=True)
    label_axis = Axis("", categories=tuple(to_sentence_case(label) for label, _ in largest))
    return Chart(
        (Panel(Axis("Standardised slope, β"), label_axis, (ReferenceLine(x=0), intervals)),)
    )
