from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import reportgen
from reportgen.errors import ReportError

DATA = Path(__file__).parents[2] / "configs" / "data"
CARS, PENGUINS = (pd.read_csv(DATA / f"{name}.csv") for name in ("cars", "penguins"))


def analyse_cars(compare, **options):
    return reportgen.analyse(CARS, response="dist", predictor="speed", compare=compare, **options)


def test_aicc_and_the_nested_test_match_statsmodels():
    actual = analyse_cars({"Bent": {"variables": {"speed": {"degree": 2}}}}).results["compare"]
    linear, quadratic = (
        smf.ols(f"dist ~ speed {extra_term}", CARS).fit() for extra_term in ("", "+ I(speed**2)")
    )
    for model, fit, k in zip(actual["models"], (linear, quadratic), (3, 4), strict=True):
        assert model["aicc"] == pytest.approx(fit.aic + 2 + 2 * k * (k + 1) / (50 - k - 1))
        assert model["rmse"] == pytest.approx(np.sqrt(fit.ssr / 50))
    assert sum(model["weight"] for model in actual["models"]) == pytest.approx(1)
    assert actual["tests"][0]["statistic"] == pytest.approx(quadratic.compare_f_test(linear)[0])


def test_comparison_uses_shared_rows_and_report_uses_all_rows():
    results = reportgen.analyse(
        PENGUINS,
        response="body_mass_g",
        predictor="flipper_length_mm",
        compare={"Full": {"predictor": ["flipper_length_mm", "sex"]}},
    ).results
    assert (results["n"]["used"], results["compare"]["n"]) == (342, 333)
    fit = smf.ols("body_mass_g ~ flipper_length_mm", PENGUINS.dropna(subset="sex")).fit()
    assert results["compare"]["models"][0]["rmse"] == pytest.approx(np.sqrt(fit.ssr / 333))


def test_smaller_model_drops_inherited_interactions_and_predictions():
    actual = reportgen.analyse(
        PENGUINS,
        response="body_mass_g",
        predictor=["flipper_length_mm", "sex"],
        interactions=[["flipper_length_mm", "sex"]],
        predict=[{"flipper_length_mm": 200, "sex": "male"}],
        compare={"Small": {"predictor": "sex"}, "Parallel": {"interactions": []}},
    ).results["compare"]
    assert [model["parameters"] for model in actual["models"]] == [5, 3, 4]
    assert [(test["smaller"], test["larger"]) for test in actual["tests"]] == [
        ("Small", "Parallel"),
        ("Parallel", None),
    ]


@pytest.mark.parametrize(
    ("alternative", "reason"),
    [
        ({"variables": {"dist": {"transform": "log"}}}, "scale"),
        ({"model": "negative_binomial"}, "measure"),
        ({"model": "huber"}, "none"),
    ],
)
def test_likelihoods_that_are_not_comparable_are_not_ranked(alternative, reason):
    report = analyse_cars({"Other": alternative})
    models = report.results["compare"]["models"]
    assert [model["aicc"] for model in models] == [None, None]
    assert models[1]["not_ranked"] == reason
    assert models[1]["rmse"] == pytest.approx(15, abs=2.5)
    assert not report.results["compare"]["tests"]
    assert "could not be ranked" in report.results_text


def test_gls_is_ranked_by_its_full_likelihood():
    gls = {"model": {"type": "gls", "variance": {"fixed": "speed"}}}
    weighted = sm.WLS(CARS.dist, sm.add_constant(CARS.speed), 1 / CARS.speed).fit()
    actual = analyse_cars({"Weighted": gls}).results["compare"]
    assert actual["models"][1]["aicc"] == pytest.approx(weighted.aic + 2 + 24 / 46)
    assert not actual["tests"]


def test_poisson_keeps_its_likelihood_beside_a_negative_binomial():
    actual = analyse_cars({"Wider": {"model": "negative_binomial"}}, model="poisson").results[
        "compare"
    ]
    reference = smf.poisson("dist ~ speed", CARS).fit(disp=0)
    assert actual["models"][0]["aicc"] == pytest.approx(reference.aic + 12 / 47)
    assert actual["models"][1]["weight"] > 0.999


def test_models_without_a_likelihood_are_still_tested_when_nested():
    actual = analyse_cars(
        {"Bent": {"variables": {"speed": {"degree": 2}}}}, model="poisson"
    ).results
    square = actual["compare"]["models"][1]["coefficients"]["speed^2"]
    assert actual["compare"]["models"][1]["aicc"] is None
    assert actual["compare"]["tests"][0]["p"] == pytest.approx(square["p"])


def test_counts_are_tested_by_their_likelihood_ratio():
    x = np.linspace(0, 2, 80)
    frame = pd.DataFrame({"x": x, "y": np.random.default_rng(0).poisson(np.exp(1 + x))})
    compare = {"Bent": {"variables": {"x": {"degree": 2}}}}
    results = reportgen.analyse(
        frame,
        response="y",
        predictor="x",
        model="poisson",
        standard_errors="classical",
        compare=compare,
    ).results
    linear, quadratic = (
        smf.poisson(f"y ~ x {extra_term}", frame).fit(disp=0) for extra_term in ("", "+ I(x**2)")
    )
    assert results["compare"]["tests"][0]["statistic"] == pytest.approx(
        2 * (quadratic.llf - linear.llf)
    )


@pytest.mark.parametrize(
    ("alternative", "message"),
    [
        ({"response": "speed"}, "share their response"),
        ({"where": {"speed": {"min": 10}}}, "share their response and rows"),
        ({"predictor": "sped"}, 'in "Other".*Did you mean "speed"'),
        ({"model": "quadratic"}, 'in "Other".*not a type of model'),
        ({"model": "correlation"}, "cannot be compared"),
    ],
)
def test_invalid_alternative_error_names_model(alternative, message):
    with pytest.raises(ReportError, match=message) as error:
        analyse_cars({"Other": alternative})
    assert error.value.key[:2] == ("compare", "Other")


def test_a_family_with_a_link_does_not_inherit_the_transform():
    actual = analyse_cars({"Gamma": {"model": "gamma"}}, variables={"Dist": {"transform": "log"}})
    fit = smf.glm("dist ~ speed", CARS, family=sm.families.Gamma(sm.families.links.Log())).fit()
    rmse = actual.results["compare"]["models"][1]["rmse"]
    assert rmse == pytest.approx(np.sqrt(np.mean(fit.resid_response**2)))


def test_gls_model_with_unbounded_likelihood_is_not_ranked():
    """The variance of one remote row can shrink without limit, so no maximum exists."""
    x = np.array([60, *range(1, 12)], dtype=float)
    frame = pd.DataFrame({"x": x, "y": 20 + x + np.random.default_rng(0).normal(size=12)})
    compare = {"gls": {"model": {"type": "gls", "variance": {"exp": "x"}}}}
    results = reportgen.analyse(frame, response="y", predictor="x", compare=compare).results
    assert results["compare"]["models"][1]["aicc"] is None
