import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx  # noqa: PT013
from scipy import stats
from statsmodels.stats import diagnostic, stattools

from reportgen import analyse
from reportgen.diagnostics.normality import compute_shapiro_wilk_test


@pytest.mark.parametrize("n", [3, 4, 5, 6, 11, 12, 150, 5_000])
def test_shapiro_wilk_matches_scipy(n):
    values = np.random.default_rng(n).gamma(20, size=n)
    actual, reference = compute_shapiro_wilk_test(values), stats.shapiro(values)
    assert actual.statistic == approx(reference.statistic)
    assert actual.p == approx(reference.pvalue, rel=1e-3)


def test_residual_tests_agree_with_statsmodels(example):
    lake = example("lake_huron").sort_values("year")
    shuffled = lake.sample(frac=1, random_state=1)
    actual = analyse(shuffled, response="level", predictor="year", order="year").results
    reference = smf.ols("level ~ I(year - 1900)", lake).fit()
    reset = smf.ols("level ~ z + I(z**2) + I(z**3)", lake.assign(z=lake.year - 1900)).fit()
    expected = {
        "breusch_pagan": diagnostic.het_breuschpagan(reference.resid, reference.model.exog)[0],
        "durbin_watson": stattools.durbin_watson(reference.resid),
        "reset": reset.compare_f_test(reference)[0],
        "outlier": max(reference.get_influence().resid_studentized_external, key=abs),
    }
    assert {name: actual["checks"][name]["statistic"] for name in expected} == approx(expected)
    assert actual["influence"]["max_cooks"] == approx(
        reference.get_influence().cooks_distance[0].max()
    )
    press = reference.get_influence().resid_press
    assert actual["fit"]["loo_rmse"] == approx(np.sqrt(np.mean(press**2)))
    assert actual["verdicts"]["independence"] == "violated"


def test_levene_agrees_with_scipy(example):
    flowers = example("iris")
    actual = analyse(flowers, response="Petal.Width", predictor="Species").results["checks"][
        "levene"
    ]
    reference = stats.levene(*(group["Petal.Width"] for _, group in flowers.groupby("Species")))
    assert (actual["statistic"], actual["p"]) == approx(tuple(reference))


def test_row_numbers_are_preserved_after_filtering_and_missing_values(example):
    cars = example("cars").astype(float)
    cars.loc[[2, 5], "dist"] = None
    cars.loc[30, "dist"] = 400
    actual = analyse(cars, response="dist", predictor="speed", where={"speed": {"min": 5}}).results
    assert actual["checks"]["outlier"]["row"] == 31
    assert actual["n"] == {"read": 50, "filtered": 2, "missing": 2, "used": 46}


def get_diagnostic_levels(generate_response, n=200, **options):
    rng = np.random.default_rng(7)
    x, noise = rng.uniform(-1, 1, n), rng.normal(size=n)
    frame = pd.DataFrame(
        {"x": x, "y": generate_response(x, noise), "arm": np.where(np.arange(n) % 2, "A", "B")}
    )
    return analyse(frame, response="y", **{"predictor": "x"} | options).results["verdicts"]


@pytest.mark.parametrize(
    ("assumption", "generate_response"),
    [
        ("linearity", lambda x, noise: 3 * x**2 + noise),
        ("normality", lambda x, noise: x + np.exp(noise)),
        ("equal_variance", lambda x, noise: x + noise * (x + 1.1)),
        ("equal_variance", lambda x, noise: x + noise * (abs(x) + 0.05)),
        ("influence", lambda x, noise: x + noise + 300 * (x == x.max())),
    ],
)
def test_large_departure_is_violation(assumption, generate_response):
    assert get_diagnostic_levels(generate_response)[assumption] == "violated"


def test_valid_data_pass_and_unordered_rows_skip_independence():
    levels = get_diagnostic_levels(lambda x, noise: x + noise)
    assert {name for name, level in levels.items() if level != "ok"} == {
        "independence",
        "collinearity",
    }
    assert levels["independence"] == "not_assessed"


def test_large_sample_with_small_departures_is_not_flagged():
    levels = get_diagnostic_levels(
        lambda x, noise: x + 0.2 * x**2 + (noise + 0.02 * noise**2) * (1 + x / 20), 50_000
    )
    assert not {"concern", "violated"} & set(levels.values())


def test_small_sample_is_not_assessed():
    assert get_diagnostic_levels(lambda x, noise: x + noise, 5)["normality"] == "not_assessed"


def test_non_parallel_slopes_violate_additivity():
    levels = get_diagnostic_levels(
        lambda x, noise: 3 * x * (np.arange(200) % 2) + noise, predictor=["x", "arm"]
    )
    assert levels["additivity"] == "violated"
