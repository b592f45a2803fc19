"""Repeated ids and unequal variance, in the families that have no sandwich errors of their own."""

import numpy as np
import pandas as pd
import pytest

from reportgen import ReportError, analyse

KEYS = {"response": "y", "predictor": "x"}


@pytest.fixture
def repeated():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"animal": np.arange(12), "x": rng.normal(size=12)})
    frame = pd.concat([frame.assign(y=0.5 * frame.x + rng.normal(size=12))] * 8)
    return frame.assign(y=frame.y + rng.normal(0, 0.1, 96))


def get_correlation(frame, **keys):
    return analyse(frame, **KEYS, model="correlation", **keys).results["correlations"]["x"]


@pytest.mark.parametrize(
    "model",
    ["major_axis", "theil_sen", "siegel", "lts", {"type": "correlation", "method": "spearman"}],
)
def test_repeated_ids_are_refused(repeated, model):
    with pytest.raises(ReportError, match='values of "animal" repeat'):
        analyse(repeated, **KEYS, model=model, id="animal")


def test_classical_errors_accept_repeated_ids(repeated):
    keys = KEYS | {"model": "major_axis", "standard_errors": "classical"}
    expected = analyse(repeated, **keys).results["coefficients"]
    assert analyse(repeated, **keys, id="animal").results["coefficients"] == expected


def test_correlation_takes_the_clustered_test_of_its_slope(repeated):
    slope = analyse(repeated, **KEYS, cluster="animal").results["coefficients"]["x"]
    actual = get_correlation(repeated, id="animal")
    assert actual["p"] == pytest.approx(slope["p"])
    assert (actual["low"] > 0) == (slope["low"] > 0)
    assert (
        "clustered by animal"
        in analyse(repeated, **KEYS, model="correlation", id="animal")._repr_html_()
    )


def test_correlation_keeps_its_size_under_unequal_variance():
    counts = {"auto": 0, "classical": 0}
    for seed in range(40):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=40)
        frame = pd.DataFrame({"x": x, "y": x * rng.normal(size=40)})
        for errors in counts:
            counts[errors] += get_correlation(frame, standard_errors=errors)["p"] < 0.05
    assert counts["auto"] <= 4 < counts["classical"]
