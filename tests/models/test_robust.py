"""Robust fits against scipy, R and brute force, and report text against the estimates."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from reportgen import analyse
from reportgen.errors import ReportError
from reportgen.models.robust import pairwise_slopes
from reportgen.models.robust.pairwise_slopes import PairwiseSlopes
from reportgen.models.robust.trimmed_squares import compute_support_size, fit_least_trimmed_squares

SEEDS = st.integers(0, 2**32)
METHODS = ["huber", *({"type": t, "resamples": 100} for t in ("theil_sen", "siegel", "lts"))]


def simulate_points(rng, n):
    """Sometimes with many ties, and with values of x at zero."""
    x = rng.normal(size=n)
    y = rng.choice([0, 1, -1]) * x + rng.standard_t(2, n)
    x[:2] = -2, 2
    return (v.round(rng.choice([0, 1, 12])) * 10.0 ** rng.choice([0, 0, -8, 9]) for v in (x, y))


def analyse_line(x, y, model, **keys):
    return analyse(pd.DataFrame({"x": x, "y": y}), response="y", predictor="x", model=model, **keys)


@pytest.mark.parametrize("max_brute_force_rows", [50, 1_000], ids=["selection", "brute_force"])
@given(SEEDS)
def test_slope_medians_match_scipy(max_brute_force_rows, seed):
    rng = np.random.default_rng(seed)
    x, y = simulate_points(rng, rng.integers(60, 200))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairwise_slopes, "MAX_BRUTE_FORCE_ROWS", max_brute_force_rows)
        median, (intercept, slope) = (
            PairwiseSlopes(x, y).compute_median(),
            PairwiseSlopes(x, y).compute_repeated_medians(),
        )
    siegel = stats.siegelslopes(y, x, method="separate")
    assert median == approx(stats.theilslopes(y, x).slope, rel=1e-9, abs=0)
    assert slope == approx(siegel.slope, rel=1e-9, abs=1e-12 * y.std() / x.std())
    assert intercept == approx(siegel.intercept, rel=1e-9, abs=1e-9 * y.std())


def test_memory_is_linear_in_row_count():
    slopes = PairwiseSlopes(*np.random.default_rng(0).normal(size=(2, 20_000)))
    tracemalloc.start()
    slopes.compute_median(), slopes.compute_repeated_medians()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000 * 20_000


def test_sen_interval_and_kendall_test_match_scipy(example):
    x, y = example("cars")[["speed", "dist"]].to_numpy().T
    actual = analyse_line(x, y, METHODS[1], null_slope=3, standard_errors="classical").results
    slope, expected = actual["coefficients"]["x"], stats.theilslopes(y, x, method="joint")
    assert (slope["low"], slope["high"]) == approx((expected.low_slope, expected.high_slope))
    assert actual["coefficients"]["(Intercept)"]["estimate"] == approx(expected.intercept)
    for test, values in ((slope, y), (actual["null_slope"], y - 3 * x)):
        assert test["p"] == approx(stats.kendalltau(x, values, method="asymptotic").pvalue)


def test_huber_agrees_with_summary_rlm(example):
    variables = {"cyl": {"type": "categorical"}}
    keys = {"response": "mpg", "predictor": ["wt", "cyl"], "variables": variables}
    actual = analyse(example("mtcars"), model="huber", standard_errors="classical", **keys).results
    estimates, errors = (
        [coefficient[key] for coefficient in actual["coefficients"].values()]
        for key in ("estimate", "se")
    )
    assert estimates == approx([33.4261598306, -3.1210750359, -3.9544659329, -5.9606005755])
    assert errors == approx([1.90425168902, 0.76046830952, 1.39815698407, 1.66669289818])
    assert actual["fit"]["sigma"] == approx(2.2392269352)


def test_huber_sandwich_errors_match_sampling_sd():
    rng, x = np.random.default_rng(0), np.linspace(-1, 1, 200)
    heteroscedastic_data = (x + rng.normal(size=200) * (0.1 + x**2) for _ in range(120))
    slopes = [
        analyse_line(x, y, "huber", standard_errors="hc3").results["coefficients"]["x"]
        for y in heteroscedastic_data
    ]
    spread = np.std([entry["estimate"] for entry in slopes])
    assert np.mean([entry["se"] for entry in slopes]) == approx(spread, rel=0.15)


def test_lts_agrees_with_an_exact_search_in_r(example):
    keys = {"response": "Volume", "predictor": ["Girth", "Height"], "model": METHODS[3]}
    actual = analyse(example("trees"), **keys).results["coefficients"].values()
    assert [coefficient["estimate"] for coefficient in actual] == approx(
        [-68.9604257008, 5.45055961724, 0.37055003275]
    )


@given(SEEDS)
def test_lts_finds_optimal_subset(seed):
    x, y = np.random.default_rng(seed).standard_t(2, (2, 9))
    matrix = np.column_stack([np.ones(9), x])
    halves = map(list, combinations(range(9), compute_support_size(9, 2)))
    best = min(np.linalg.lstsq(matrix[rows], y[rows])[1][0] for rows in halves)
    actual = fit_least_trimmed_squares(matrix, y, intercept=True)
    assert np.square(actual.residuals[actual.support]).sum() == approx(best)


@pytest.mark.parametrize("model", METHODS)
def test_gross_errors_are_named_and_do_not_move_the_slope(model):
    x = np.linspace(0, 10, 60)
    y = 2 * x + np.sin(np.arange(60) ** 2)
    y[[50, 55]] = -1e6
    report = analyse_line(x, y, model, predict={"x": 5})
    slope = report.results["coefficients"]["x"]
    assert slope["low"] < 2 < slope["high"] < slope["low"] + 1
    assert report.results["outlying_rows"] == [51, 56]
    assert report.results["least_squares"]["x"]["estimate"] < 0
    assert "increased" in report.finding
    assert "Two observations lay more than three robust" in report.results_text
    assert "prediction interval" not in report.results_text
    assert "decreased" in analyse_line(-x, y, model).finding


def test_seed_determines_interval(example):
    x, y = example("cars")[["speed", "dist"]].to_numpy().T
    lows = [
        analyse_line(x, y, METHODS[2] | {"seed": s}).results["coefficients"]["x"]["low"]
        for s in (1, 1, 2)
    ]
    assert lows[0] == lows[1] != lows[2]


def test_subsample_bootstrap_recovers_full_sample_se():
    x, y = np.random.default_rng(0).normal(size=(2, 5_000))
    actual = analyse_line(x, y, {"type": "theil_sen", "interval": "bootstrap"}).results
    # Under normal errors the efficiency of Theil–Sen is 91.5%.
    expected = actual["least_squares"]["x"]["se"] / 0.915**0.5
    assert actual["coefficients"]["x"]["se"] == approx(expected, rel=0.15)


def test_huber_reports_bias_from_leverage_points(example):
    report = analyse(example("stars"), response="log.light", predictor="log.Te", model="huber")
    assert report.results["verdicts"]["resistance"] == "violated"
    assert "was not settled by this method" in report.finding


def test_ties_imply_neither_zero_se_nor_zero_trend():
    x = np.repeat(np.arange(10.0), 10)
    y = (np.tile(np.arange(10), 10) < x / 3) * 1.0
    assert "tended to increase" in analyse_line(x, y, METHODS[1]).finding
    for model in METHODS[2:]:
        report = analyse_line(x, y, model)
        assert report.results["coefficients"]["x"]["p"] is None
        assert "uncertainty could not be estimated" in report.finding


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "theil_sen", "predictor": ["wt", "hp"]}, "one straight line"),
        ({"model": "siegel", "variables": {"wt": {"degree": 2}}}, "one straight line"),
        ({"model": "lts", "variables": {"wt": {"type": "categorical"}}}, "holds categories"),
        ({"model": "huber", "where": {"wt": {"max": 1.9}}}, "at least 5 complete rows"),
        ({"model": "theil_sen", "intercept": False}, "does not apply"),
    ],
)
def test_invalid_input_raises_error(example, keys, message):
    with pytest.raises(ReportError, match=message):
        analyse(example("mtcars"), **{"response": "mpg", "predictor": "wt"} | keys)


def test_kendall_statistic_is_finite_where_p_underflows():
    x = np.arange(2_000.0)
    frame = pd.DataFrame({"x": x, "y": x + np.sin(x)})
    model = {"type": "theil_sen", "resamples": 100}
    results = analyse(frame, response="y", predictor="x", model=model).results
    slope = results["coefficients"]["x"]
    assert slope["p"] == 0
    assert slope["statistic"] == pytest.approx(1.5 * np.sqrt(2_000), rel=0.01)
