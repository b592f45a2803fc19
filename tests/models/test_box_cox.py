from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import reportgen
from reportgen.errors import ReportError

TREES = pd.read_csv(Path(__file__).parents[2] / "configs" / "data" / "trees.csv")


def analyse_trees(frame=TREES, **keys):
    keys = {"variables": {"Volume": {"transform": "boxcox"}}} | keys
    return reportgen.analyse(frame, response="Volume", predictor=["Girth", "Height"], **keys)


def fit_transformed(power, matrix):
    return sm.OLS(stats.boxcox(TREES.Volume, power), matrix).fit()


def compute_log_likelihood(power, matrix):
    return fit_transformed(power, matrix).llf + (power - 1) * np.log(TREES.Volume).sum()


def test_power_matches_car_and_interval_matches_profile_likelihood():
    results = analyse_trees(predict=[{"Girth": 12, "Height": 75}]).results
    box_cox, matrix = results["boxcox"], sm.add_constant(TREES[["Girth", "Height"]])
    assert box_cox["lambda"] == pytest.approx(0.306584, rel=1e-4)
    for limit in ("low", "high"):
        log_likelihood_drop = compute_log_likelihood(
            box_cox["lambda"], matrix
        ) - compute_log_likelihood(box_cox[limit], matrix)
        assert 2 * log_likelihood_drop == pytest.approx(3.8415, abs=0.01)
    fit = fit_transformed(box_cox["lambda"], matrix)
    assert results["coefficients"]["Girth"]["estimate"] == pytest.approx(fit.params["Girth"])
    transformed = stats.boxcox([results["predictions"][0]["fit"]], box_cox["lambda"])
    assert transformed == pytest.approx(fit.predict([1, 12, 75]))


def test_power_maximizes_likelihood_without_intercept():
    power, matrix = (
        analyse_trees(intercept=False).results["boxcox"]["lambda"],
        TREES[["Girth", "Height"]],
    )
    neighbor = (compute_log_likelihood(power + step, matrix) for step in (-0.01, 0.01))
    assert compute_log_likelihood(power, matrix) > max(neighbor)


def test_response_is_rescaled_to_preserve_precision():
    unscaled, tiny = analyse_trees(), analyse_trees(TREES.assign(Volume=TREES.Volume * 1e-60))
    t = unscaled.results["coefficients"]["Girth"]["statistic"]
    assert tiny.results["coefficients"]["Girth"]["statistic"] == pytest.approx(t, rel=1e-5)
    assert "volume divided by" in tiny._repr_html_()
    assert "volume divided by" not in unscaled._repr_html_()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variables": {"Girth": {"transform": "boxcox"}}}, "only to the response"),
        ({"model": "huber"}, "linear or gls"),
        ({"frame": TREES.assign(Volume=TREES.Volume - 10.2)}, "above 0.* row 3"),
    ],
)
def test_inapplicable_box_cox_raises_error(keys, message):
    with pytest.raises(ReportError, match=message):
        analyse_trees(**keys)
