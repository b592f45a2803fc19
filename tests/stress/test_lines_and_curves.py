"""Stress tests of robust lines, major axes and nonlinear curves on random data and configs."""

import pytest

from reportgen.models.nonlinear.curves import CURVES
from tests.stress.assertions import SEED_COUNT, assert_most_inputs_give_reports
from tests.stress.generators import (
    NUMERIC_PREDICTORS,
    PREDICTORS,
    choose_one,
    generate_inputs,
    generate_variable_options,
    get_prediction_points,
    sample_options,
)

SEEDS = range(SEED_COUNT // 3)
EXPRESSIONS = [
    "a + b * log(x)",
    "a * x / (b + x)",
    "a * exp(-b / x)",
    "a + b * sin(x)",
    "a * (x - b)^2",
    "sqrt(a * x + b)",
    "a / (x - b)",
    "a * b * x",
]


def generate_predictor_config(rng, predictors, quadratic_probability=0.0):
    """Return the `predictor` and `variables` keys for `predictors`, and an optional `order`."""
    variables = {
        name: generate_variable_options(rng)
        | sample_options(rng, 0.1, centre=True)
        | sample_options(rng, quadratic_probability, degree=2)
        for name in predictors
        if name in NUMERIC_PREDICTORS
    }
    variables["y"] = generate_variable_options(rng)
    config = {"predictor": predictors, "variables": variables}
    return config | sample_options(rng, 0.25, order="visit")


def generate_prediction_config(rng, predictors):
    return sample_options(rng, 0.3, predict=get_prediction_points(predictors))


def generate_robust_line_config(rng):
    model = {"type": choose_one(rng, "theil_sen", "siegel", "lts"), "resamples": 100}
    if model["type"] == "theil_sen":
        model |= sample_options(rng, 0.2, interval="bootstrap")
    return (
        {"model": choose_one(rng, model, model, model, "huber")}
        | generate_predictor_config(rng, ["u"])
        | generate_prediction_config(rng, ["u"])
        | sample_options(rng, 0.25, null_slope=choose_one(rng, 0, 1))
    )


def generate_robust_multiple_regression_config(rng):
    is_huber = rng.random() < 0.75
    candidates = PREDICTORS if is_huber else NUMERIC_PREDICTORS
    predictors = rng.permutation(candidates)[: choose_one(rng, 1, 2, 2, 3)].tolist()
    return (
        {"model": "huber" if is_huber else {"type": "lts", "resamples": 100}}
        | generate_predictor_config(rng, predictors, quadratic_probability=0.2)
        | generate_prediction_config(rng, predictors)
        | sample_options(rng, 0.4 if len(predictors) > 1 else 0, interactions=[predictors[:2]])
        | sample_options(rng, 0.2 if is_huber else 0, standard_errors="hc3", sums_of_squares=3)
        | sample_options(rng, 0.05, null_slope=1, intercept=False)
    )


def generate_major_axis_config(rng):
    model = choose_one(rng, "major_axis", "standardised_major_axis")
    slope_test = sample_options(rng, 0.4, null_slope=choose_one(rng, 1, -1, 0))
    return {"model": model} | generate_predictor_config(rng, ["u"]) | slope_test


def generate_curve_config(rng):
    predictors = ["u"]
    model = {"curve": choose_one(rng, *CURVES)}
    if rng.random() < 0.3:
        model = {"expression": choose_one(rng, *EXPRESSIONS), "start": {"a": 1, "b": 1}}
    elif rng.random() < 0.1:
        predictors = ["u", "v"]
        model = {"expression": "a * u^b + v", "start": {"a": 1, "b": 1}}
    return (
        {"model": {"type": "nonlinear"} | model}
        | generate_predictor_config(rng, predictors)
        | generate_prediction_config(rng, predictors)
        | sample_options(rng, 0.2, purpose="prediction", standard_errors="hc3")
    )


@pytest.mark.parametrize(
    ("generate_config", "min_share"),
    [
        (generate_robust_line_config, 0.6),
        (generate_robust_multiple_regression_config, 0.5),
        (generate_major_axis_config, 0.7),
        (generate_curve_config, 0.5),
    ],
)
def test_most_lines_and_curves_give_valid_reports(generate_config, min_share):
    assert_most_inputs_give_reports(generate_inputs(generate_config, SEEDS), min_share)
