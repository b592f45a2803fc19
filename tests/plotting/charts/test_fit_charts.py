"""Fitted lines, means, bands and points, against statsmodels, scipy and NumPy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import optimize, stats

from reportgen.errors import ReportError
from reportgen.plotting.charts.chart import Band, Bars, Intervals, Line, PanelText, Points
from tests.plotting.charts.builders import DATA, OUTLIER_INDEX, build_panels, get_layers


def predict_polynomial(y, grid, degree=1, x=DATA.x):
    return np.polyval(np.polyfit(x, y, degree), grid)


@pytest.mark.parametrize("is_log", [False, True])
def test_line_and_bands_match_ols(is_log):
    variables = {"y": {"transform": "log"}} if is_log else {}
    (panel,) = build_panels("fit", confidence=0.9, standard_errors="classical", variables=variables)
    (line,) = get_layers(panel, Line)
    (points,) = get_layers(panel, Points)
    confidence, prediction = get_layers(panel, Band)
    reference = smf.ols("np.log(y) ~ x" if is_log else "y ~ x", DATA).fit()
    expected = reference.get_prediction(pd.DataFrame({"x": line.x})).summary_frame(alpha=0.1)
    expected = np.exp(expected) if is_log else expected
    assert_allclose([points.x, points.y], [DATA.x, DATA.y])
    assert_allclose(line.x[[0, -1]], [DATA.x.min(), DATA.x.max()])
    assert_allclose(line.y, expected["mean"])
    assert_allclose([confidence.x, prediction.x], [line.x, line.x])
    assert_allclose([confidence.low, confidence.high], expected.filter(like="mean_ci").T)
    assert_allclose([prediction.low, prediction.high], expected.filter(like="obs_ci").T)
    assert (confidence.legend, confidence.is_prediction) == ("90% confidence band", False)
    assert (prediction.legend, prediction.is_prediction) == ("90% prediction band", True)


def test_group_means_match_ols():
    (panel,) = build_panels("fit", predictors=["arm"], standard_errors="classical")
    (means,) = get_layers(panel, Intervals)
    (points,) = get_layers(panel, Points)
    levels = [level.lower() for level in panel.x.categories]
    expected = smf.ols("y ~ arm", DATA).fit().get_prediction(pd.DataFrame({"arm": levels}))
    assert_allclose(means.positions, [0, 1, 2])
    assert_allclose(means.estimates, expected.predicted_mean)
    assert_allclose([means.low, means.high], expected.conf_int().T)
    assert_allclose(points.x.round(), DATA.arm.map(levels.index))
    assert_allclose(points.y, DATA.y)


def test_interaction_has_one_line_per_level():
    (panel,) = build_panels("fit", predictors=["x", "arm"], interactions=[["x", "arm"]])
    layers = zip(get_layers(panel, Line), get_layers(panel, Points), strict=True)
    for (line, points), (level, rows) in zip(layers, DATA.groupby("arm"), strict=True):
        assert (line.legend, line.series) == (level.title(), points.series)
        assert_allclose([points.x, points.y], [rows.x, rows.y])
        assert_allclose(line.y, predict_polynomial(rows.y, line.x, x=rows.x))


def test_partial_residuals_hold_other_predictor_at_mean():
    reference = smf.ols("y ~ x + z", DATA).fit()
    panels = build_panels("fit", predictors=["x", "z"])
    for panel, name, other in zip(panels, "xz", "zx", strict=True):
        (line,) = get_layers(panel, Line)
        (points,) = get_layers(panel, Points)
        mean = DATA[other].mean()
        assert_allclose(
            line.y, reference.predict(pd.DataFrame({name: line.x, other: np.full(80, mean)}))
        )
        assert_allclose(points.y, DATA.y - reference.params[other] * (DATA[other] - mean))


@pytest.mark.parametrize(
    ("model", "response", "family"),
    [
        ("logistic", "event", sm.families.Binomial()),
        ("poisson", "visits", sm.families.Poisson()),
        ("gamma", "y", sm.families.Gamma(sm.families.links.Log())),
    ],
)
def test_glm_line_matches_statsmodels(model, response, family):
    (panel,) = build_panels("fit", response=response, model=model, standard_errors="classical")
    (line,) = get_layers(panel, Line)
    band = get_layers(panel, Band)[0]
    reference = smf.glm(f"{response} ~ x", DATA, family=family).fit(use_t=model == "gamma")
    expected = reference.get_prediction(pd.DataFrame({"x": line.x}))
    assert_allclose(line.y, expected.predicted_mean, rtol=1e-5)
    assert_allclose([band.low, band.high], expected.conf_int().T, rtol=1e-3)


def test_negative_binomial_line_matches_statsmodels():
    (panel,) = build_panels("fit", response="overdispersed", model="negative_binomial")
    (line,) = get_layers(panel, Line)
    reference = smf.negativebinomial("overdispersed ~ x", DATA).fit(disp=0)
    assert_allclose(line.y, reference.predict(pd.DataFrame({"x": line.x})), rtol=1e-3)


def test_gls_line_matches_weighted_least_squares():
    (panel,) = build_panels("fit", model={"type": "gls", "variance": {"fixed": "x"}})
    (line,) = get_layers(panel, Line)
    reference = smf.wls("y ~ x", DATA, weights=1 / DATA.x).fit()
    assert_allclose(line.y, reference.predict(pd.DataFrame({"x": line.x})))


def test_gam_line_recovers_simulated_curve():
    (panel,) = build_panels("fit", response="rate", model="gam")
    (line,) = get_layers(panel, Line)
    assert_allclose(line.y, 20 * line.x / (3 + line.x), atol=0.6)


def test_group_lines_and_random_effects_match_mixedlm():
    options = {"response": "clustered", "model": {"type": "mixed", "group": "site"}}
    reference = smf.mixedlm("clustered ~ x", DATA, groups="site").fit()
    effects = np.array([effect.iloc[0] for effect in reference.random_effects.values()])
    *group_lines, mean_line = get_layers(build_panels("fit", **options)[0], Line)
    assert_allclose(mean_line.y, reference.predict(pd.DataFrame({"x": mean_line.x})), rtol=1e-4)
    for line, effect, (_, rows) in zip(group_lines, effects, DATA.groupby("site"), strict=True):
        assert_allclose(line.x[[0, -1]], [rows.x.min(), rows.x.max()])
        assert_allclose(line.y, reference.predict(pd.DataFrame({"x": line.x})) + effect, rtol=1e-4)
    (points,) = get_layers(build_panels("random_effects", **options)[0], Points)
    assert_allclose(points.y, np.sort(stats.zscore(effects, ddof=1)), atol=1e-4)


def test_curve_and_delta_method_bands_match_curve_fit():
    model = {"type": "nonlinear", "curve": "michaelis_menten"}
    (panel,) = build_panels("curve", response="rate", model=model)
    (line,) = get_layers(panel, Line)
    (points,) = get_layers(panel, Points)
    (v, k), covariance = optimize.curve_fit(lambda x, v, k: v * x / (k + x), DATA.x, DATA.rate)
    expected = v * line.x / (k + line.x)
    gradient = np.c_[expected / v, -expected / (k + line.x)]
    variance = (gradient @ covariance * gradient).sum(axis=1)
    df = len(DATA) - 2
    mse = ((DATA.rate - v * DATA.x / (k + DATA.x)) ** 2).sum() / df
    assert_allclose([points.x, points.y], [DATA.x, DATA.rate])
    assert_allclose(line.y, expected, rtol=1e-5)
    for band, is_prediction in zip(get_layers(panel, Band), (False, True), strict=True):
        se = np.sqrt(variance + mse if is_prediction else variance)
        assert band.is_prediction == is_prediction
        assert_allclose([band.low, band.high], stats.t.interval(0.95, df, expected, se), rtol=1e-4)


def compute_reference_line(model, x, y):
    """Return the intercept and slope of `model`."""
    if model == "theil_sen":
        slope = stats.theilslopes(y, x).slope
        return np.median(y - slope * x), slope
    if model == "siegel":
        result = stats.siegelslopes(y, x, method="separate")
        return result.intercept, result.slope
    if model == "huber":
        return sm.RLM(y, sm.add_constant(x)).fit().params
    direction = np.linalg.eigh(np.cov(x, y)).eigenvectors[:, -1]
    slope = direction[1] / direction[0] if model == "major_axis" else y.std() / x.std()
    return y.mean() - slope * x.mean(), slope


@pytest.mark.parametrize(
    "model", ["theil_sen", "siegel", "huber", "major_axis", "standardised_major_axis"]
)
def test_two_lines_match_references(model):
    (panel,) = build_panels("two_lines", response="contaminated", model=model)
    ols_line, line = get_layers(panel, Line)
    intercept, slope = compute_reference_line(model, DATA.x, DATA.contaminated)
    assert ols_line.legend == "Least squares"
    assert_allclose(ols_line.y, predict_polynomial(DATA.contaminated, ols_line.x))
    assert_allclose(line.y, intercept + slope * line.x, rtol=1e-4)


def test_influential_rows_chart_refits_without_marked_rows():
    (panel,) = build_panels("influential_rows", response="contaminated")
    full_line, refitted_line = get_layers(panel, Line)
    _, marked = get_layers(panel, Points)
    retained = DATA[~DATA.x.isin(marked.x)]
    assert marked.y[0] == DATA.contaminated[OUTLIER_INDEX]
    assert_allclose(full_line.y, predict_polynomial(DATA.contaminated, full_line.x))
    expected = predict_polynomial(retained.contaminated, refitted_line.x, x=retained.x)
    assert_allclose(refitted_line.y, expected)


def test_standardised_slopes_match_ols_on_z_scores():
    (panel,) = build_panels("coefficients", predictors=["x", "z"], standard_errors="classical")
    (slopes,) = get_layers(panel, Intervals)
    reference = smf.ols("y ~ z + x", DATA[["x", "y", "z"]].apply(stats.zscore)).fit()
    assert [label.lower() for label in panel.y.categories] == ["z", "x"]
    assert_allclose(slopes.estimates, reference.params[["z", "x"]])
    assert_allclose([slopes.low, slopes.high], reference.conf_int().loc[["z", "x"]].T)


@pytest.mark.parametrize(
    ("model", "method"),
    [("linear", "pearson"), ({"type": "correlation", "method": "kendall"}, "kendall")],
)
def test_pairs_matrix_matches_data(model, method):
    panels = build_panels("pairs", predictors=["x", "z"], model=model)
    assert len(panels) == 9
    for index, panel in enumerate(panels):
        row, column = divmod(index, 3)
        x, y = DATA["yxz"[column]], DATA["yxz"[row]]
        if row == column:
            assert_allclose(get_layers(panel, Bars)[0].heights, np.histogram(x, 12)[0])
        elif row > column:
            (points,) = get_layers(panel, Points)
            assert_allclose([points.x, points.y], [x, y])
        else:
            text = get_layers(panel, PanelText)[0].text.split("= ")[1].replace("−", "-")
            assert float(text) == pytest.approx(x.corr(y, method=method), abs=0.005)


def test_comparison_curves_match_polynomial_fits():
    compare = {"Quadratic": {"variables": {"x": {"degree": 2}}}}
    (panel,) = build_panels("comparison", response="rate", compare=compare)
    lines = get_layers(panel, Line)
    assert [line.legend for line in lines] == ["Main model", "Quadratic"]
    for degree, line in enumerate(lines, 1):
        assert_allclose(line.y, predict_polynomial(DATA.rate, line.x, degree))


def test_comparison_with_several_predictors_plots_observed_against_fitted():
    panels = build_panels("comparison", compare={"Both": {"predictors": ["x", "z"]}})
    for panel, formula in zip(panels, ["y ~ x", "y ~ x + z"], strict=True):
        (points,) = get_layers(panel, Points)
        assert_allclose([points.x, points.y], [smf.ols(formula, DATA).fit().fittedvalues, DATA.y])


@pytest.mark.parametrize(
    ("name", "message"), [("curve", "has no figure"), ("fitt", "no figure called")]
)
def test_unavailable_chart_raises_report_error(name, message):
    with pytest.raises(ReportError, match=message):
        build_panels(name)
