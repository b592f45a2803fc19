"""The residual diagnostics chart: Q–Q plot, histogram, residuals against fitted, scale–location."""

import numpy as np
from scipy import special

from reportgen.analysis import Analysis
from reportgen.arrays import FloatArray, IndexArray
from reportgen.data.transforms import IDENTITY, TRANSFORMS
from reportgen.diagnostics.normality import compute_normal_scores
from reportgen.models.base import ModelFit
from reportgen.plotting.charts.chart import (
    MIN_SMOOTHER_POINTS,
    Axis,
    Band,
    Bars,
    Chart,
    Layer,
    Line,
    Panel,
    Points,
    ReferenceLine,
    UnavailableChartError,
)
from reportgen.stats.smoothing import KernelSmoother
from reportgen.words import to_sentence_case
lazy from reportgen.models.glm.log_link import LogLinkFit

MAX_QQ_POINTS = 600


def build_assumption_chart(analysis: Analysis) -> Chart:
    return build_residual_chart(analysis.fit, analysis.config.confidence)


def build_quantile_residual_chart(analysis: Analysis[LogLinkFit]) -> Chart:
    fit = analysis.fit
    return build_residual_chart(fit, analysis.config.confidence, fit.quantile_residuals)


def build_residual_chart(
    fit: ModelFit, confidence: float, quantile_residuals: FloatArray | None = None
) -> Chart:
    """Build the four panels from the residuals of `fit`, or from `quantile_residuals` if given."""
    if not fit.residuals:
        raise UnavailableChartError
    response = fit.sample.response
    unit = "" if not response.unit or response.is_transformed else f" ({response.unit})"
    scale_suffix = " (transformed scale)" if response.is_transformed else unit
    fitted = fit.residuals.fitted
    fitted_axis = Axis(f"Fitted value{scale_suffix}", is_log=fit.link == "log")
    if quantile_residuals is None:
        type_label = to_sentence_case(fit.residuals.type_label)
        raw = fit.residuals.raw
        standardised = fit.residuals.standardised
    else:
        type_label = "Quantile"
        raw = standardised = quantile_residuals
    axis_label = f"{type_label or 'Standardised'} residual"
    finite_residuals = standardised[np.isfinite(standardised)]
    panels = (
        build_qq_panel(np.sort(finite_residuals), confidence, axis_label),
        _build_histogram_panel(finite_residuals, axis_label),
        Panel(
            fitted_axis,
            Axis(axis_label if type_label else f"Residual{unit}"),
            (ReferenceLine(y=0), *_build_smoothed_scatter(fitted, raw, fitted_axis)),
            "Residuals against fitted values",
        ),
        Panel(
            fitted_axis,
            Axis(f"√|{type_label or 'Std.'} residual|", lower_limit=0),
            _build_smoothed_scatter(fitted, abs(standardised) ** 0.5, fitted_axis),
            "Scale–location",
        ),
    )
    return Chart(panels, column_count=2)


def build_qq_panel(sorted_values: FloatArray, confidence: float, axis_label: str) -> Panel:
    """Plot `sorted_values` against normal scores, with a pointwise envelope at `confidence`."""
    n = len(sorted_values)
    scores = compute_normal_scores(n)

    def select_ranks(count: int) -> IndexArray:
        """Return at most `count` zero-based ranks whose normal scores are evenly spaced."""
        ranks = np.searchsorted(scores, np.linspace(scores[0], scores[-1], count))
        return np.unique(np.minimum(ranks, n - 1))

    point_ranks = select_ranks(MAX_QQ_POINTS) if n > MAX_QQ_POINTS else np.arange(n)
    envelope_ranks = select_ranks(40)
    # The kth order statistic of n uniform values has a beta distribution.
    low, high = (
        special.ndtri(special.betaincinv(envelope_ranks + 1, n - envelope_ranks, tail))
        for tail in ((1 - confidence) / 2, (1 + confidence) / 2)
    )
    layers = (
        Band(scores[envelope_ranks], low, high),
        Line(scores[[0, -1]], scores[[0, -1]]),
        Points(scores[point_ranks], sorted_values[point_ranks]),
    )
    return Panel(Axis("Normal quantile"), Axis(axis_label), layers, "Normal Q–Q plot")


def _build_histogram_panel(values: FloatArray, axis_label: str) -> Panel:
    """Build a histogram of `values` with the counts expected under a standard normal."""
    n = len(values)
    max_magnitude = max(abs(values).max(), 3)
    bin_width = max(1.0 if n < 30 else 0.5 if n < 1_000 else 0.25, np.ceil(max_magnitude / 5) / 4)
    edges = bin_width * np.arange(
        np.floor(values.min() / bin_width), np.floor(values.max() / bin_width) + 2
    )
    z = np.linspace(min(edges[0], -3), max(edges[-1], 3), 120)
    expected = n * bin_width * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    layers = Bars(edges, np.histogram(values, edges)[0] * 1.0), Line(z, expected)
    return Panel(
        Axis(axis_label), Axis("Count", has_integer_ticks=True, lower_limit=0), layers, "Histogram"
    )


def _build_smoothed_scatter(x: FloatArray, y: FloatArray, axis: Axis) -> tuple[Layer, ...]:
    """Return the points and, if there are enough, a smoother fitted on the scale of `axis`."""
    if len(x) <= MIN_SMOOTHER_POINTS:
        return (Points(x, y),)
    scale = TRANSFORMS["log"] if axis.is_log else IDENTITY
    smoother = KernelSmoother.from_points(scale.forward(x), y)
    if len(smoother.x) < MIN_SMOOTHER_POINTS:
        return Points(x, y), Line(scale.backward(smoother.x), smoother.y)
    grid = np.linspace(smoother.x[0], smoother.x[-1], 50)
    smoothed_y = smoother.predict_local_linear(grid, window_size=max(0.6 * len(x), 6))
    return Points(x, y), Line(scale.backward(grid), smoothed_y, sets_limits=False)
