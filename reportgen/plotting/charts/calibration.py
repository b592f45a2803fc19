"""Calibration charts: fitted probabilities against observed proportions."""

import numpy as np

from reportgen.analysis import Analysis
from reportgen.models.glm.logistic import LogisticFit
from reportgen.models.glm.probabilities import ProbabilityForecasts
from reportgen.models.ordinal.fit import OrdinalFit
from reportgen.plotting.charts.chart import (
    Axis,
    Band,
    Chart,
    Intervals,
    Line,
    Panel,
    Points,
    ReferenceLine,
)
from reportgen.stats.inference import compute_critical_t

FITTED_AXIS = Axis("Fitted probability")
OBSERVED_AXIS = Axis("Observed proportion")
MAX_BINS = 60
MAX_ROC_POINTS = 400
MAX_THRESHOLDS = 6


def build_ordinal_calibration_chart(analysis: Analysis[OrdinalFit]) -> Chart:
    fit = analysis.fit
    z = float(compute_critical_t(np.inf, analysis.config.confidence))
    return Chart(
        (
            _build_binned_residual_panel(fit.forecasts[fit.reference_threshold], z, 1),
            _build_threshold_panel(fit),
        ),
        column_count=2,
    )


def build_logistic_calibration_chart(analysis: Analysis[LogisticFit]) -> Chart:
    fit = analysis.fit
    z = float(compute_critical_t(np.inf, analysis.config.confidence))
    forecasts = fit.forecasts
    dispersion = fit.residuals.dispersion
    panels = (
        _build_binned_residual_panel(forecasts, z, dispersion),
        _build_calibration_panel(forecasts, z, dispersion),
        _build_roc_panel(forecasts),
    )
    return Chart(panels, column_count=3)


def _build_binned_residual_panel(
    forecasts: ProbabilityForecasts, z: float, dispersion: float
) -> Panel:
    """Plot the mean residual of each probability bin, with a band of ±`z` standard errors."""
    bin_count = int(np.clip(forecasts.trials.sum() ** 0.5, 3, MAX_BINS))
    bin_indices = forecasts.assign_bins(bin_count)
    bins = forecasts.pool_bins(bin_indices)
    half_width = (
        z * np.sqrt(dispersion * np.bincount(bin_indices, forecasts.variances)) / bins.trials
    )
    layers = (
        Band(bins.probabilities, -half_width, half_width),
        ReferenceLine(y=0),
        Points(bins.probabilities, bins.observed_proportions - bins.probabilities),
    )
    return Panel(FITTED_AXIS, Axis("Mean residual"), layers, "Binned residuals")


def _build_calibration_panel(forecasts: ProbabilityForecasts, z: float, dispersion: float) -> Panel:
    groups = forecasts.risk_groups
    # Wilson's interval, which has non-zero width for a proportion of 0 or 1.
    p = groups.observed_proportions
    z2_over_n = z**2 * dispersion / groups.trials
    centre = p + z2_over_n / 2
    half_width = np.sqrt(z2_over_n * p * (1 - p) + z2_over_n**2 / 4)
    low, high = ((centre + offset) / (1 + z2_over_n) for offset in (-half_width, half_width))
    intervals = Intervals(groups.probabilities, p, low, high)
    diagonal = np.array([0, max(groups.probabilities.max(), p.max())])
    return Panel(
        FITTED_AXIS, OBSERVED_AXIS, (Line(diagonal, diagonal, "guide"), intervals), "Calibration"
    )


def _build_roc_panel(forecasts: ProbabilityForecasts) -> Panel:
    false_positive_rate, true_positive_rate = forecasts.roc
    indices = np.unique(
        np.linspace(0, len(true_positive_rate) - 1, MAX_ROC_POINTS).round().astype(int)
    )
    layers = (
        Line(true_positive_rate[[0, -1]], true_positive_rate[[0, -1]], "guide"),
        Line(false_positive_rate[indices], true_positive_rate[indices]),
    )
    return Panel(Axis("1 − specificity"), Axis("Sensitivity"), layers, "ROC curve")


def _build_threshold_panel(fit: OrdinalFit) -> Panel:
    """Plot the calibration of P(response > level) for up to `MAX_THRESHOLDS` levels."""
    thresholds = np.unique(
        np.linspace(0, len(fit.forecasts) - 1, MAX_THRESHOLDS).round().astype(int)
    )
    groups = {
        fit.outcome.levels[threshold]: fit.forecasts[threshold].risk_groups
        for threshold in thresholds
    }
    series = (
        Points(
            risk_groups.probabilities,
            risk_groups.observed_proportions,
            index,
            legend=f"Above {level}",
        )
        for index, (level, risk_groups) in enumerate(groups.items())
    )
    diagonal = np.array([0.0, 1.0])
    return Panel(
        FITTED_AXIS, OBSERVED_AXIS, (Line(diagonal, diagonal, "guide"), *series), "Calibration"
    )
