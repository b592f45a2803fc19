"""Stress tests of linear models and correlations on random data and configs."""

from tests.stress.assertions import SEED_COUNT, assert_most_inputs_give_reports
from tests.stress.generators import (
    NUMERIC_PREDICTORS,
    choose_one,
    generate_inputs,
    generate_linear_config,
    generate_variable_options,
    sample_options,
)

SEEDS = range(SEED_COUNT)


def generate_correlation_config(rng):
    model = {"type": "correlation", "method": choose_one(rng, "pearson", "spearman", "kendall")}
    return {
        "predictor": NUMERIC_PREDICTORS[: choose_one(rng, 1, 2, 3)],
        "model": model | sample_options(rng, 0.4, colour="kind"),
        "variables": {"u": generate_variable_options(rng), "y": generate_variable_options(rng)},
    }


def test_most_linear_models_give_valid_reports():
    assert_most_inputs_give_reports(generate_inputs(generate_linear_config, SEEDS), min_share=0.55)


def test_most_correlations_give_valid_reports():
    inputs = generate_inputs(generate_correlation_config, SEEDS)
    assert_most_inputs_give_reports(inputs, min_share=0.8)
