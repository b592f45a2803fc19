"""The error for a `model` that names an analysis instead of a type of model."""

import pytest

from reportgen.config.validation import validate_config
from reportgen.errors import ReportError


def get_error_message(model):
    with pytest.raises(ReportError) as error:
        validate_config({"data": "x.csv", "response": "y", "predictor": "x", "model": model})
    return str(error.value)


@pytest.mark.parametrize(
    ("name", "expected_lines"),
    [
        ("paired", ["type: repeated_measures", "reshape"]),
        ("Paired-samples t test", ["type: repeated_measures"]),
        ("two-way repeated measures ANOVA", ["type: repeated_measures"]),
        ("mixed ANOVA", ["type: repeated_measures", "[GROUP_COLUMN, OCCASION_COLUMN]"]),
        ("t-test", ["model: linear", "type: repeated_measures", "type: one_sample"]),
        ("one-sample t test", ["type: one_sample"]),
        ("Welch's t test", ["standard_errors: welch"]),
        ("anova", ["model: linear", "type: categorical"]),
        ("two-way ANOVA", ["interactions"]),
        ("ancova", ["covariates"]),
        ("dunnett", ["contrasts: {GROUP_COLUMN: dunnett}"]),
        ("wilcoxon", ["`model: rank`", "type: rank, subject"]),
        ("Wilcoxon matched pairs", ["type: rank, subject"]),
        ("mann-whitney", ["`model: rank`"]),
        ("chi-square", ["model: contingency"]),
        ("McNemar", ["type: contingency, subject"]),
        ("spearman", ["method: spearman"]),
    ],
)
def test_analysis_name_error_gives_config_lines(name, expected_lines):
    message = get_error_message(name)
    assert [line for line in expected_lines if line not in message] == []


@pytest.mark.parametrize("name", ["unpaired t test", "independent samples t-test"])
def test_independent_groups_are_not_sent_to_repeated_measures(name):
    message = get_error_message(name)
    assert "model: linear" in message
    assert "repeated_measures" not in message


@pytest.mark.parametrize(("name", "expected"), [("logistc", '"logistic"'), ("manova", "Choose")])
def test_other_names_get_the_closest_type_or_the_list(name, expected):
    assert expected in get_error_message(name)
