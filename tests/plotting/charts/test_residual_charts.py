"""Residual, influence and outlier charts, against statsmodels and scipy."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

from reportgen.plotting.charts.chart import Band, Bars, Line, PointLabels, Points
from tests.plotting.charts.builders import DATA, OUTLIER_INDEX, ROW_COUNT, build_panels, get_layers

ROW_NUMBERS = np.arange(1, ROW_COUNT + 1)
BLOM_SCORES = stats.norm.ppf((ROW_NUMBERS - 3 / 8) / (ROW_COUNT + 1 / 4))


def assert_points(panel, x, y, atol=1e-9):
    points = get_layers(panel, Points)[0]
    assert_allclose([points.x, points.y], [x, y], atol=atol)


@pytest.mark.parametrize("model", ["linear", "major_axis"])
def test_residual_panels_match_ols(model):
    qq, histogram, residuals, scale_location = build_panels("assumptions", model=model)
    reference = smf.ols("y ~ x", DATA).fit()
    standardised = reference.get_influence().resid_studentized_internal
    assert_points(qq, BLOM_SCORES, np.sort(standardised))
    assert_points(residuals, reference.fittedvalues, reference.resid)
    assert_points(scale_location, reference.fittedvalues, np.sqrt(abs(standardised)))
    (bars,) = get_layers(histogram, Bars)
    (density,) = get_layers(histogram, Line)
    assert bars.heights.sum() == ROW_COUNT
    assert_allclose(bars.heights, np.histogram(standardised, bars.edges)[0])
    assert_allclose(density.y, ROW_COUNT * np.diff(bars.edges)[0] * stats.norm.pdf(density.x))


def test_qq_envelope_matches_order_statistic_quantiles():
    panel = build_panels("assumptions", confidence=0.9)[0]
    (band,) = get_layers(panel, Band)
    (line,) = get_layers(panel, Line)
    ranks = abs(band.x[:, None] - BLOM_SCORES).argmin(axis=1) + 1
    expected = stats.norm.ppf(stats.beta.interval(0.9, ranks, ROW_COUNT + 1 - ranks))
    assert (ranks[0], ranks[-1]) == (1, ROW_COUNT)
    assert_allclose([band.low, band.high], expected)
    assert_allclose(line.y, line.x)


def test_robust_residual_panels_exclude_outlier():
    panel = build_panels("assumptions", response="contaminated", model="huber")[2]
    reference = smf.ols("contaminated ~ x", DATA.drop(OUTLIER_INDEX)).fit()
    assert_points(panel, reference.fittedvalues, reference.resid)


def test_poisson_quantile_residuals_lie_within_cdf_steps():
    panel = build_panels("assumptions", response="visits", model="poisson")[2]
    (points,) = get_layers(panel, Points)
    mean = smf.glm("visits ~ x", DATA, family=sm.families.Poisson()).fit().fittedvalues
    probabilities = stats.norm.cdf(points.y)
    assert_allclose(points.x, mean, rtol=1e-6)
    assert_allclose(stats.poisson.ppf(probabilities, mean), DATA.visits)


def test_influence_panels_match_ols():
    panels = build_panels("influence", response="contaminated")
    influence = smf.ols("contaminated ~ x", DATA).fit().get_influence()
    h, cooks = influence.hat_matrix_diag, influence.cooks_distance[0]
    assert_points(panels[0], ROW_NUMBERS, influence.dffits[0])
    assert_points(panels[1], ROW_NUMBERS, cooks)
    assert_points(panels[2], h, influence.resid_studentized_internal)
    assert_points(panels[3], h / (1 - h), cooks)
    assert get_layers(panels[1], PointLabels)[0].texts[0] == str(cooks.argmax() + 1)
    for line, distance in zip(get_layers(panels[2], Line), [0.5, 0.5, 1, 1], strict=True):
        assert_allclose(line.y**2 * line.x / (2 * (1 - line.x)), distance)


def test_outlier_panels_match_huber_residuals():
    row_panel, leverage_panel = build_panels("outliers", response="contaminated", model="huber")
    reference = smf.rlm("contaminated ~ x", DATA).fit()
    leverage = smf.ols("contaminated ~ x", DATA).fit().get_influence().hat_matrix_diag
    # The small-sample correction of Rousseeuw and Leroy (1987).
    scaled = reference.sresid / (1 + 5 / reference.df_resid)
    assert_points(row_panel, ROW_NUMBERS, scaled, atol=1e-3)
    assert_allclose(get_layers(leverage_panel, Points)[0].x, leverage)
    assert_allclose(get_layers(row_panel, Points)[1].x, ROW_NUMBERS[abs(scaled) > 3])
