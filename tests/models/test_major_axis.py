"""Major axes against R's lmodel2, and report text against the estimates."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from reportgen import analyse
from reportgen.errors import ReportError

AXES = ["major_axis", "standardised_major_axis"]


def analyse_axis(x, y, model, **keys):
    return analyse(pd.DataFrame({"x": x, "y": y}), response="y", predictor="x", model=model, **keys)


def slope(*data, **keys):
    return analyse_axis(*data, **keys).results["coefficients"]["x"]


@pytest.fixture
def bills(example):
    gentoo = example("penguins").query("species == 'Gentoo'")
    return gentoo[["bill_length_mm", "bill_depth_mm"]].dropna().to_numpy().T


@pytest.mark.parametrize(
    ("model", "intercept", "expected"),
    [
        (AXES[0], 4.6641456013, [0.21719807825, 0.17108422720, 0.26421125647]),
        (AXES[1], -0.1427668551, [0.31838584368, 0.27752605634, 0.36526136244]),
    ],
)
def test_agrees_with_lmodel2(bills, model, intercept, expected):
    first, second = analyse_axis(*bills, model).results["coefficients"].values()
    assert first["estimate"] == approx(intercept)
    assert [second[key] for key in ("estimate", "low", "high")] == approx(expected)
    assert second["p"] is None


@pytest.mark.parametrize("model", AXES)
def test_swapping_and_negating_give_the_same_line(bills, model):
    x, y = bills
    assert slope(y, x, model)["low"] == approx(1 / slope(x, y, model)["high"])
    assert slope(-x, y, model)["low"] == approx(-slope(x, y, model)["high"])


@pytest.mark.parametrize("model", AXES)
def test_null_slope_test_agrees_with_interval(bills, model):
    actual = analyse_axis(*bills, model, null_slope=slope(*bills, model)["low"]).results[
        "null_slope"
    ]
    assert actual["p"] == approx(0.05, abs=1e-3)
    assert actual["statistic"] > 0


@pytest.mark.parametrize(("model", "opposite"), [(AXES[0], -4.6), (AXES[1], -0.318)])
def test_the_opposite_axis_is_not_accepted(bills, model, opposite):
    report = analyse_axis(*bills, model, null_slope=opposite)
    assert "null_slope" not in report.results
    assert "The interval for the slope excluded" in report.results_text


@pytest.mark.parametrize("model", AXES)
def test_leave_one_out_matches_refits(bills, model):
    x, y = bills[:, :12]
    refits = [slope(np.delete(x, i), np.delete(y, i), model)["estimate"] for i in range(12)]
    actual = analyse_axis(x, y, model).results["sensitivity"]["leave_one_out"]["x"]
    assert actual == approx({"low": min(refits), "high": max(refits)})


def test_interval_excluding_zero_does_not_imply_significance():
    x, y = np.random.default_rng(1).normal(size=(2, 60))
    report = analyse_axis(x, y, AXES[1])
    actual = report.results["coefficients"]["x"]
    assert actual["low"] * actual["high"] > 0
    assert "not significantly related" in report.finding
    assert "do not interpret its slope" in report.results_text
    assert slope(x, y, AXES[0])["low"] is None


def test_invalid_input_raises_error(bills):
    with pytest.raises(ReportError, match="exactly uncorrelated"):
        analyse_axis([1, 2, 3, 4], [1, 2, 2, 1], AXES[0])
    with pytest.raises(ReportError, match="cannot have a slope of zero"):
        analyse_axis(*bills, AXES[1], null_slope=0)


def test_comparison_computes_error_from_axis(bills):
    x, y = bills
    report = analyse_axis(x, y, AXES[1], compare={"ordinary": {"model": "linear"}})
    intercept, b = (entry["estimate"] for entry in report.results["coefficients"].values())
    assert f"{np.std(y - intercept - b * x):.3f}" in report._repr_html_()
