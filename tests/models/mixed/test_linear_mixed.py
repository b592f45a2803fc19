"""Against figures from R 4.5 (lmerTest), and against the analyses that balanced designs allow."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from reportgen import analyse
from reportgen.errors import ReportError

SLEEP = {"response": "Reaction", "predictor": "Days"}
GROUPED = {"response": "y", "predictor": "x", "model": {"type": "mixed", "group": "g"}}


def test_unbalanced_growth_curves(example):
    actual = analyse(
        example("chickweight"),
        response="weight",
        predictor=["Time", "Diet"],
        interactions=["Time", "Diet"],
        variables={"Diet": {"type": "categorical"}},
        model={"type": "mixed", "group": "Chick", "slopes": "Time"},
    ).results
    assert list(actual["random"].values()) == approx([10.812418, 3.304715, 12.781690], rel=1e-4)
    assert actual["random_correlations"]["(Intercept), Time"] == approx(-0.97498, abs=1e-4)
    assert actual["fit"]["aic"] == approx(4805.52057)
    slope, crossed = actual["coefficients"]["Time:Diet[2]"], actual["terms"]["Time:Diet"]
    assert (slope["se"], slope["df"]) == approx((1.304381328, 45.7576735), rel=1e-4)
    assert (crossed["statistic"], crossed["df_error"]) == approx((5.69644, 45.54259), rel=1e-4)
    assert actual["terms"]["Time"]["statistic"] == approx(317.44153, rel=1e-4)


@given(st.integers(0, 999), st.sampled_from([3, 100, 10_000]))
def test_pairs_give_the_paired_t_test(seed, between):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=(12, 2)) + between * rng.normal(size=(12, 1))
    frame = pd.DataFrame({"y": y.ravel(), "x": ["a", "b"] * 12, "g": np.repeat(range(12), 2)})
    actual = analyse(frame, **GROUPED).results["coefficients"]["x[b]"]
    expected = stats.ttest_rel(y[:, 1], y[:, 0])
    assert (actual["statistic"], actual["df"]) == approx((expected.statistic, 11), rel=1e-4)


def test_variance_proportions(example):
    model = {"type": "mixed", "group": "Subject"}
    actual = analyse(example("sleepstudy"), model=model, **SLEEP).results["fit"]
    between, within = 37.1238271**2, 30.9912339**2
    fixed = (10.467286 * example("sleepstudy").Days).var()
    assert actual["icc"] == approx(between / (between + within), rel=1e-5)
    assert actual["marginal_r2"] == approx(fixed / (fixed + between + within), rel=1e-5)


def test_omitted_random_slope_changes_claim_and_is_recommended(example):
    model = {"type": "mixed", "group": "Subject"}
    report = analyse(example("sleepstudy"), model=model, standard_errors="classical", **SLEEP)
    assert report.results["verdicts"]["random_slopes"] == "violated"
    assert "intervals for that predictor are too narrow" in report.results_text
    assert "slopes: [Days]" in report._repr_html_()


def test_singular_fit_is_reported_and_matches_ols():
    rng = np.random.default_rng(0)
    noise, x = rng.normal(size=(10, 6)), np.tile(np.arange(6.0), 10)
    y = x + (noise - noise.mean(axis=1, keepdims=True)).ravel()
    frame = pd.DataFrame({"y": y, "x": x, "g": np.repeat(range(10), 6)})
    report = analyse(frame, **GROUPED)
    linear = analyse(frame, response="y", predictor="x", standard_errors="classical").results
    assert report.results["random"]["(Intercept)"] == 0
    assert report.results["coefficients"]["x"]["se"] == approx(linear["coefficients"]["x"]["se"])
    assert "The fit was singular" in report.results_text


@pytest.mark.parametrize(
    ("change", "slopes", "message"),
    [
        ({"g": [0] * 6 + [1] * 6}, [], "at least 3"),
        ({"g": range(12)}, [], "too few for 12 groups"),
        ({"x": np.repeat([1, 2, 4, 7], 3)}, ["x"], "constant within each"),
        ({"y": np.repeat([1, 5, 2, 9], 3)}, [], "no residual variance"),
        ({"x": np.repeat(list("abcd"), 3)}, [], 'tell every "g" apart'),
        ({}, ["y"], "not one of the predictors"),
    ],
)
def test_invalid_input_raises_error(change, slopes, message):
    frame = pd.DataFrame({"y": np.sin(range(12)), "x": range(12), "g": np.repeat(range(4), 3)})
    keys = GROUPED | {"model": GROUPED["model"] | {"slopes": slopes}}
    with pytest.raises(ReportError, match=message):
        analyse(frame.assign(**change), **keys)
