"""Parsing, evaluation and differentiation of custom curve expressions."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen import analyse
from reportgen.errors import ReportError
from reportgen.expressions.autodiff import evaluate_expression
from reportgen.expressions.parser import FUNCTIONS, parse_expression
from reportgen.interpretation.formula import iter_symbols

THOROUGH_SETTINGS = settings(max_examples=10 * settings().max_examples)
VALUES = {"a": 0.7, "b": 1.9, "x": 0.4}
TOKENS = [
    *FUNCTIONS,
    *VALUES,
    *"+-*/^()()",
    "**",
    "pi",
    "2",
    ".5",
    "1e999",
    "`",
    " ",
    ",",
    "[",
    "'",
]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1", 0.5),
        ("8/4/2", 1),
        ("8-4-2", 2),
        ("2*-3+ +1", -5),
        ("1.5e-1 + .5 + 2.", 2.65),
        ("3 × 2 − π ÷ pi", 5),
        ("log(exp(2)) + log10(1000) + sqrt(abs(-16))", 9),
        ("4 * atan(1) + sin(0) + tan(0) - cos(0)", math.pi - 1),
    ],
)
def test_precedence_and_functions(text, value):
    assert evaluate_expression(parse_expression(text), {})[0] == pytest.approx(value)


def test_dotted_and_backtick_quoted_names():
    assert parse_expression("log.Te * `Body Mass (g)` + β").names == [
        "log.Te",
        "Body Mass (g)",
        "β",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("len(str(x))", '"len" at character 1 is not an allowed function'),
        ("__import__('os')", "not an allowed function"),
        ("x.conjugate()", "not an allowed function"),
        ("x[0]", r'"\[" at character 2 is not allowed'),
        ("a if x else b", "without a sign before it"),
        ("lambda: 1", "not allowed"),
        ("y = a * x", "right-hand side"),
        ("2x", "To multiply"),
        ("0,5 * x", "decimal point"),
        ("(a + x", "never closed"),
        ("a + x)", "never opened"),
        ("a +", "stops short"),
        ("1e999", "too large"),
        ("a\0", r"\\x00"),
        ("(" * 40 + "x" + ")" * 40, "nested"),
        ("-" * 200 + "x", "nested"),
        ("x+" * 100_000 + "x", "too long"),
    ],
    ids=lambda value: value[:12],
)
def test_parse_error_gives_offset_and_cause(text, message):
    with pytest.raises(ReportError, match=message):
        parse_expression(text)


def test_nested_exponents_overflow():
    assert evaluate_expression(parse_expression("9^9^9^9^9"), {})[0] == math.inf


def test_maximum_length_formula_renders():
    x = np.arange(1.0, 13)
    model = {"type": "nonlinear", "expression": "a" + "+x" * 149, "start": {"a": 1}}
    frame = pd.DataFrame({"x": x, "y": 149 * x + 5 + (-1) ** x})
    report = analyse(frame, response="y", predictor="x", model=model)
    assert report.results["coefficients"]["a"]["estimate"] == pytest.approx(5)
    assert report.methods_text.count("+ x") == 149


@THOROUGH_SETTINGS
@given(st.text() | st.lists(st.sampled_from(TOKENS), max_size=12).map("".join))
def test_arbitrary_text_parses_or_raises_report_error(text):
    try:
        tree = parse_expression(text)
    except ReportError as refusal:
        assert str(refusal).endswith(".")  # noqa: PT017
        return
    value, derivatives = evaluate_expression(tree, dict.fromkeys(tree.names, 0.5), tree.names)
    assert value.shape == ()
    assert list(derivatives) == tree.names
    assert list(iter_symbols(tree))


FORMULAS = st.recursive(
    st.sampled_from([*VALUES, "2.0", "0.3", "pi"]),
    lambda inner: (
        st.tuples(inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner).map(" ".join)
        | st.builds("{}({})".format, st.sampled_from(["", "-", *FUNCTIONS]), inner)
    ),
    max_leaves=7,
)


@THOROUGH_SETTINGS
@given(FORMULAS)
def test_values_match_python_and_derivatives_match_finite_differences(text):
    def python(**perturbed):
        return eval(text, vars(math) | {"abs": abs} | VALUES | perturbed)

    try:
        expected = float(python())
        steps = [(python(a=0.7 + h) - python(a=0.7 - h)) / (2 * h) for h in (1e-5, 1e-6)]
    except ArithmeticError, ValueError, TypeError:
        return
    value, derivatives = evaluate_expression(parse_expression(text), VALUES, ["a"])
    if abs(expected) < 1e4 and math.isfinite(value) and abs(steps[0] - steps[1]) < 1e-6:
        assert value == pytest.approx(expected, rel=1e-7, abs=1e-9)
        assert derivatives.get("a", 0) == pytest.approx(steps[1], rel=1e-4, abs=1e-5)
