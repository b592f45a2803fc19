"""A nonlinear curve with its bands, or observed against fitted values for several predictors."""

from dataclasses import replace

import numpy as np

from reportgen import numbers
from reportgen.analysis import Analysis
from reportgen.models.nonlinear.fit import CurveFit
from reportgen.plotting.charts.chart import Axis, Band, Chart, Layer, Line, Panel, Points
from reportgen.plotting.charts.fit import build_axis_grid

CURVE_POINT_COUNT = 240
MAX_LINEAR_DOSE_RATIO = 20


def has_log_dose_axis(fit: CurveFit) -> bool:
    """Return whether `fit` is a dose–response curve whose range of doses needs a log axis.

    The curve is sigmoid on that axis. Zero doses are then drawn separately, at the left.
    """
    x = fit.sample.numeric_predictors[0]
    if fit.name != "dose_response" or x.is_transformed or x.centre is not None:
        return False
    return bool(x.raw.max() > MAX_LINEAR_DOSE_RATIO * x.raw[x.raw > 0].min())


def build_curve_chart(analysis: Analysis[CurveFit]) -> Chart:
    fit = analysis.fit
    x, y = fit.sample.numeric_predictors[0], fit.sample.response
    if fit.sample.predictors[1:]:
        return _build_observed_fitted_chart(fit)
    axis = Axis.from_variable(x)
    grid = build_axis_grid(x, point_count=CURVE_POINT_COUNT)
    points = [Points(x.raw, y.raw)]
    if has_log_dose_axis(fit):
        is_positive = x.raw > 0
        axis = replace(axis, is_log=True)
        grid = np.geomspace(x.raw[is_positive].min(), x.raw.max(), CURVE_POINT_COUNT)
        points = [Points(x.raw[is_positive], y.raw[is_positive])]
        if not is_positive.all():
            zero_positions = np.full((~is_positive).sum(), grid[0] / 4)
            points.append(Points(zero_positions, y.raw[~is_positive], series=1, legend="At zero"))
    bands = fit.predict({x.name: x.encode(grid)})
    # Clip the bands, so that a curve that diverges between two rows does not set the y limits.
    padded_range = y.values.min() - np.ptp(y.values), y.values.max() + np.ptp(y.values)
    limits = np.sort(y.decode(np.array(padded_range)))
    confidence_label = f"{numbers.format_plain(100 * analysis.config.confidence)}%"
    confidence_limits, prediction_limits = np.clip(
        [(bands.ci_low, bands.ci_high), (bands.pi_low, bands.pi_high)], *limits
    )
    band_layers: list[Layer] = [
        Band(
            grid,
            confidence_limits[0],
            confidence_limits[1],
            legend=f"{confidence_label} confidence band",
        ),
        Band(
            grid,
            prediction_limits[0],
            prediction_limits[1],
            is_prediction=True,
            legend=f"{confidence_label} prediction band",
        ),
    ]
    if fit.is_perfect_fit:
        band_layers = []
    line = Line(grid, bands.fit, legend="Fitted curve", sets_limits=False)
    return Chart((Panel(axis, Axis.from_variable(y), (*band_layers, *points, line)),))


def _build_observed_fitted_chart(fit: CurveFit) -> Chart:
    y = fit.sample.response
    axis = Axis.from_variable(y)
    fitted = y.decode(fit.residuals.fitted)
    diagonal = np.array([y.raw.min(), y.raw.max()])
    layers = Points(fitted, y.raw), Line(diagonal, diagonal, legend="Perfect fit")
    return Chart((Panel(replace(axis, label=f"{axis.label}, fitted"), axis, layers),))
