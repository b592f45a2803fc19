"""Standardised means against statsmodels' averaged predictions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx  # noqa: PT013

from reportgen import analyse


@pytest.fixture
def frame():
    rng = np.random.default_rng(8)
    frame = pd.DataFrame({"arm": rng.choice(list("abc"), 300), "age": rng.normal(size=300)})
    eta = frame.age + (frame.arm == "b") - 1
    return frame.assign(event=1 * (eta + rng.logistic(size=300) > 0), n=rng.poisson(np.exp(eta)))


@pytest.mark.parametrize("operator", "+*")
@pytest.mark.parametrize(
    ("model", "response", "fit_reference"),
    [("logistic", "event", smf.logit), ("poisson", "n", smf.poisson)],
)
def test_means_and_errors_match_statsmodels(frame, model, response, fit_reference, operator):
    terms = ["arm", "age"]
    config = {"predictor": terms, "interactions": [terms] * (operator == "*"), "model": model}
    report = analyse(frame, response=response, standard_errors="classical", **config)
    reference = fit_reference(f"{response} ~ arm {operator} age", frame).fit(disp=0)
    for level, actual in report.results["standardised_means"]["arm"].items():
        expected = reference.get_prediction(frame.assign(arm=level), average=True)
        assert actual["estimate"] == approx(np.squeeze(expected.predicted), rel=1e-5)
        assert actual["se"] == approx(np.squeeze(expected.se), rel=1e-4)


def test_text_gives_observed_counts_beside_the_adjusted_probabilities(frame):
    report = analyse(frame, response="event", predictor="arm", covariates="age", model="logistic")
    events = frame.event[frame.arm == "a"]
    adjusted = report.results["standardised_means"]["arm"]["a"]["estimate"]
    assert f"({events.sum()} of {len(events)}) in arm a" in report.results_text
    assert f"adjusted probabilities were {adjusted:.0%}" in report.results_text
