"""A remedy's snippet, pasted into a config that prepares its data, removes the violation."""

import numpy as np
import pandas as pd
import pytest

from tests.refitting.config_snippets import Study

SCALE = {"scales": {"mood score": {"items": ["q1", "q2", "q3"], "range": [1, 5]}}}
LEVELS = {"variables": {"g": {"levels": {3: "third", 1: "first", 2: "second"}}}}
RESHAPE = {"columns": {"pre": "before", "post": "after"}, "names_to": "time", "values_to": "y"}


@pytest.fixture
def frame():
    rng = np.random.default_rng(3)
    trait = rng.normal(size=90)
    frame = pd.DataFrame({"g": rng.integers(1, 4, 90), "count": rng.integers(1, 3, 90)})
    for name in ("q1", "q2", "q3"):
        frame[name] = np.clip(np.round(3 + trait + rng.normal(0, 0.6, 90)), 1, 5)
    frame["pre"] = np.exp(2 + 0.8 * trait + rng.normal(0, 0.6, 90)).round(2)
    frame["post"] = (frame.pre * np.exp(rng.normal(0.3, 0.5, 90))).round(2)
    return frame


@pytest.mark.parametrize(
    "options",
    [
        {"derive": {"y": "pre + post"}, "predictor": ["mood score", "g"]} | SCALE | LEVELS,
        {
            "reshape": RESHAPE,
            "predictor": ["time", "g"],
            "model": {"type": "mixed", "group": "subject"},
        }
        | LEVELS,
        {
            "weights": {"column": "count", "type": "frequency"},
            "response": "post",
            "predictor": "pre",
        },
        {
            "weights": {"column": "count", "type": "sampling"},
            "response": "post",
            "predictor": "mood score",
        }
        | SCALE,
    ],
    ids=["derive", "reshape", "frequency", "sampling"],
)
def test_snippet_removes_violation_and_keeps_the_preparation(frame, tmp_path, options):
    study = Study(tmp_path, frame, **options)
    before = study.results
    assert before["verdicts"]["normality"] == "violated"
    study.apply_snippet()
    assert study.results["verdicts"]["normality"] in ("ok", "concern")
    assert study.results["verdicts"]["equal_variance"] != "violated"
    assert study.results["n"] == before["n"]
    assert study.results["coefficients"].keys() == before["coefficients"].keys()
