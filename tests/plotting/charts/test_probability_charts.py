"""Calibration, ROC and category charts, against statsmodels and scipy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.stats.proportion import proportion_confint

from reportgen.plotting.charts.chart import Band, Intervals, Line, Points
from tests.plotting.charts.builders import DATA, build_panels, get_layers


def summarise_deciles(probabilities, events):
    """Return the mean probability, event rate and Bernoulli variance, and the size, by decile."""
    variances = probabilities * (1 - probabilities)
    frame = pd.DataFrame({"fitted": probabilities, "observed": events, "variance": variances})
    groups = frame.groupby(pd.qcut(frame.fitted, 10))
    return groups.mean().assign(n=groups.size())


@pytest.fixture(scope="module")
def ordinal_reference():
    return OrderedModel(DATA.grade, DATA[["x"]], distr="logit").fit(method="bfgs", disp=0)


@pytest.mark.parametrize("name", ["calibration", "assumptions"])
def test_logistic_calibration_matches_statsmodels(name):
    binned, calibration, roc = build_panels(name, response="event", model="logistic")
    probabilities = smf.logit("event ~ x", DATA).fit(disp=0).predict()
    deciles = summarise_deciles(probabilities, DATA.event)

    (points,) = get_layers(binned, Points)
    (band,) = get_layers(binned, Band)
    half_width = stats.norm.ppf(0.975) * np.sqrt(deciles.variance / deciles.n)
    assert_allclose(points.y, deciles.observed - deciles.fitted, atol=1e-6)
    assert_allclose([band.low, band.high], [-half_width, half_width], atol=1e-6)

    (intervals,) = get_layers(calibration, Intervals)
    wilson = proportion_confint(deciles.observed * deciles.n, deciles.n, method="wilson")
    assert_allclose(
        [intervals.positions, intervals.estimates], [deciles.fitted, deciles.observed], atol=1e-6
    )
    assert_allclose([intervals.low, intervals.high], wilson, atol=1e-9)

    _, curve = get_layers(roc, Line)
    is_positive = probabilities >= np.r_[np.inf, np.unique(probabilities)[::-1]][:, None]
    assert_allclose(curve.x, is_positive[:, DATA.event == 0].mean(axis=1))
    assert_allclose(curve.y, is_positive[:, DATA.event == 1].mean(axis=1))


def test_category_probabilities_match_ordered_logit(ordinal_reference):
    (panel,) = build_panels("categories", response="grade", model="ordinal")
    lines = [line for line in get_layers(panel, Line) if line.legend]
    expected = ordinal_reference.predict(lines[0].x[:, None])
    assert [line.legend for line in lines] == ["Grade: 1", "Grade: 2", "Grade: 3"]
    assert_allclose([line.y for line in lines], expected.T, atol=1e-4)


@pytest.mark.parametrize("name", ["calibration", "assumptions"])
def test_ordinal_calibration_matches_ordered_logit(name, ordinal_reference):
    _, panel = build_panels(name, response="grade", model="ordinal")
    exceedance = 1 - ordinal_reference.predict().cumsum(axis=1)
    for level, points in zip([1, 2], get_layers(panel, Points), strict=True):
        deciles = summarise_deciles(exceedance[:, level - 1], DATA.grade > level)
        assert points.legend == f"Above {level}"
        assert_allclose([points.x, points.y], [deciles.fitted, deciles.observed], atol=1e-4)
