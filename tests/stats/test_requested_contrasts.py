"""The `contrasts` key, and Dunnett's distribution."""

import html

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from reportgen import ReportError
from reportgen.stats.dunnett import MaxTDistribution
from tests.proofreading import check_report_text

RNG = np.random.default_rng(2)
FRAME = pd.DataFrame({"dose": np.repeat([*"abcd"], 10), "sex": ["f", "m"] * 20})
FRAME["y"] = RNG.normal(10 + np.repeat([0, 0.2, 1, 2], 10))
FRAME["count"] = RNG.poisson(FRAME["y"])


def analyse_contrasts(request, **keys):
    defaults = {"response": "y", "predictor": "dose", "standard_errors": "classical"}
    report = reportgen.analyse(FRAME, contrasts={"dose": request}, **defaults | keys)
    check_report_text(html.unescape(report._repr_html_()))
    return report


@pytest.mark.parametrize("dimension", [2, 5, 20])
@pytest.mark.parametrize("t", [1.0, 2.5, 4.0])
def test_independent_normal_statistics_follow_sidak(dimension, t):
    expected = 1 - (1 - 2 * stats.norm.sf(t)) ** dimension
    distribution = MaxTDistribution.from_correlation(np.eye(dimension))
    assert distribution.compute_p(t, np.inf) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("dimension", "df", "expected"), [(2, 10, 2.57), (5, 20, 2.73)])
def test_critical_value_matches_dunnetts_table(dimension, df, expected):
    distribution = MaxTDistribution.from_correlation((np.eye(dimension) + 1) / 2)
    assert distribution.compute_critical_value(df, 0.95) == pytest.approx(expected, abs=0.01)


def test_dunnett_compares_with_the_reference_and_replaces_tukey():
    report = analyse_contrasts("Dunnett", variables={"dose": {"reference": "c"}})
    contrasts = report.results["mean_contrasts"]["dose"]
    assert list(contrasts) == ["c - a", "c - b", "c - d"]
    assert all((x["p"] < 0.05) == (x["low"] * x["high"] > 0) for x in contrasts.values())
    assert "Dunnett" in report.methods_text
    assert "Tukey" not in report._repr_html_()


def test_pairwise_methods_adjust_the_same_tests():
    raw, bonferroni, fdr = (
        np.array([x["p"] for x in analyse_contrasts(m).results["mean_contrasts"]["dose"].values()])
        for m in ("unadjusted", "bonferroni", "fdr")
    )
    assert bonferroni == pytest.approx(np.minimum(6 * raw, 1))
    assert fdr == pytest.approx(stats.false_discovery_control(raw))


def test_none_gives_no_comparisons():
    report = analyse_contrasts("none")
    assert not report.results["mean_contrasts"]["dose"]
    assert "Tukey" not in report._repr_html_()


def test_planned_contrast_is_averaged_and_given_at_each_level_of_a_moderator():
    report = analyse_contrasts(
        {"high": {"d": 1, "a": "-1/3", "b": "-1/3", "c": "-1/3"}},
        predictor=["dose", "sex"],
        interactions=[["dose", "sex"]],
    )
    expected = FRAME.groupby(["sex", "dose"]).y.mean().unstack() @ [-1 / 3, -1 / 3, -1 / 3, 1]
    actual = {key: x["estimate"] for key, x in report.results["planned_contrasts"].items()}
    assert actual == pytest.approx(
        {"high": expected.mean(), "f, high": expected["f"], "m, high": expected["m"]}
    )
    assert "Averaged over sex, the planned contrast “high”" in report.results_text


def test_compared_model_may_omit_the_factor():
    report = analyse_contrasts("dunnett", compare={"sex only": {"predictor": "sex"}})
    assert len(report.results["compare"]["models"]) == 2


def test_generalised_model_gives_dunnett_ratios():
    report = analyse_contrasts("dunnett", response="count", model="poisson")
    means = FRAME.groupby("dose")["count"].mean()
    contrast = report.results["mean_contrasts"]["dose"]["a - d"]
    assert contrast["estimate"] == pytest.approx(np.log(means["a"] / means["d"]))
    assert "Dunnett-adjusted" in report.results_text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"contrasts": {"dose": {"x": {"a": 1, "b": -0.5}}}}, "sum to 0.5"),
        ({"contrasts": {"dose": {"x": {"a": 1, "z": -1}}}}, '"z"'),
        ({"contrasts": {"dose": "dunett"}}, 'Did you mean "dunnett"'),
        ({"contrasts": {"sex": "dunnett"}}, "not one of the predictors"),
        ({"contrasts": {"count": "dunnett"}, "predictor": "count"}, "type: categorical"),
        ({"contrasts": {"dose": "dunnett"}, "model": "correlation"}, "does not apply"),
    ],
)
def test_invalid_contrasts_are_refused(keys, message):
    with pytest.raises(ReportError, match=message):
        reportgen.analyse(FRAME, **{"response": "y", "predictor": "dose"} | keys)
