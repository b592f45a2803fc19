import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen import numbers, words
from tests.proofreading import parse_number


@pytest.mark.parametrize(
    ("value", "se", "expected"),
    [
        (0.0031878, 0.000398, "0.00319"),
        (-0.004, 0.62, "−0.004"),
        (-3e-5, 1.2e-4, "−0.00003"),
        (12345.678, 210, "12,346"),
        (3.19e-9, 4e-10, "3.19 × 10⁻⁹"),
        (1e-17, 0.3, "0"),
    ],
)
def test_estimate_precision_follows_standard_error(value, se, expected):
    assert numbers.format_estimate(value, se) == expected


@pytest.mark.parametrize(
    ("p", "alpha", "expected"),
    [
        (0.004, 0.05, "= 0.004"),
        (0.0006, 0.05, "< 0.001"),
        (0.04996, 0.05, "= 0.04996"),
        (0.0504, 0.05, "= 0.0504"),
        (0.9999, 0.05, "> 0.999"),
        (0.0006, 0.0001, "= 0.0006"),
    ],
)
def test_format_p_value(p, alpha, expected):
    assert " ".join(numbers.format_p_value(p, alpha)) == expected


@given(st.floats(-0.002, 0.002), st.sampled_from([0.01, 0.05, 0.1]))
def test_rounded_p_never_crosses_alpha(offset, alpha):
    operator, digits = numbers.format_p_value(p := alpha + offset, alpha)
    assert (operator == "<" or float(digits) < alpha) == (p < alpha)


@given(st.floats(1e-4, 1e9), st.floats(1e-4, 1e6))
def test_rounded_estimate_is_nonzero_and_within_tolerance(value, se):
    if value > 1e-9 * se:
        rounded = parse_number(numbers.format_estimate(-value, se))
        assert rounded < 0
        assert abs(rounded + value) <= se / 20 * 1.001


def test_extreme_values_are_not_rounded_to_bounds():
    assert numbers.format_proportion(0.9996) == "0.9996"
    assert numbers.format_percent(0.9999) == "more than 99.9%"
    assert numbers.format_plain(1e12) == "1 × 10¹²"


@pytest.mark.parametrize("label", ["pH", "mpg", "x1", "α diversity"])
def test_sentence_case_preserves_symbols(label):
    assert words.to_sentence_case(label) == label
