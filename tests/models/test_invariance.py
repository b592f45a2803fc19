"""Results are invariant to row order, predictor order, units and the reference level."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from reportgen import analyse


def extract_invariants(results):
    """Everything that does not depend on the coding, under names that do not either."""
    invariants = {key: results["fit"][key] for key in ("r2", "adj_r2", "f", "p")}
    for key, test in results["terms"].items():
        invariants[frozenset(key.split(":"))] = test["p"]
    contrasts = {**results.get("slope_contrasts", {})}
    for by_level in results.get("mean_contrasts", {}).values():
        contrasts |= by_level
    for key, difference in contrasts.items():
        invariants[frozenset(key.split(" - "))] = difference["p"]
    for key, vif in results["checks"].get("vif", {}).items():
        invariants["vif", frozenset(key.split(":"))] = vif
    for name in ("shapiro_wilk", "breusch_pagan", "reset", "levene", "outlier"):
        invariants[name] = results["checks"].get(name, {}).get("p", 1)
    prediction = results["predictions"][0]
    invariants["interval"] = (prediction["pi_high"] - prediction["pi_low"]) / results["fit"][
        "sigma"
    ]
    return invariants | {"cooks": results["influence"]["max_cooks"]}


@given(
    seed=st.integers(0, 2**32),
    predictors=st.lists(st.sampled_from(["u", "v", "kind", "arm"]), min_size=1, unique=True),
    has_interaction=st.booleans(),
    errors=st.sampled_from([{}, {"standard_errors": "hc3"}, {"cluster": "site"}]),
    reference=st.sampled_from(["elm", "oak"]),
    unit=st.sampled_from([1e-6, 0.3, 1e3, 1e8]),
)
def test_results_are_invariant_to_order_scale_and_reference(
    seed, predictors, has_interaction, errors, reference, unit
):
    rng, n = np.random.default_rng(seed), 80
    frame = pd.DataFrame(
        {
            "u": rng.normal(5, 2, n),
            "v": rng.lognormal(0, 0.5, n),
            "kind": rng.permutation(np.resize(["ash", "ash", "elm", "oak"], n)),
            "arm": rng.permutation(np.resize(["A", "B"], n)),
            "site": rng.integers(0, 20, n),
        }
    )
    frame["y"] = frame.u / 4 + (frame.kind == "elm") + rng.normal(size=n) * frame.v
    keys = errors | {
        "response": "y",
        "interactions": [predictors[:2]] * (has_interaction and len(predictors) > 1),
    }

    def build_prediction_point(unit):
        values = {"u": 5 * unit, "v": 1, "kind": "elm", "arm": "B"}
        return [{name: values[name] for name in predictors}]

    before = analyse(frame, predictor=predictors, predict=build_prediction_point(1), **keys).results
    after = analyse(
        frame.sample(frac=1, random_state=rng).assign(u=frame.u * unit, y=frame.y / unit),
        predictor=predictors[::-1],
        variables={"kind": {"reference": reference}} if "kind" in predictors else {},
        predict=build_prediction_point(unit),
        **keys,
    ).results
    assert after["standard_errors"] == before["standard_errors"]
    assert after["verdicts"] == before["verdicts"]
    assert extract_invariants(after) == approx(extract_invariants(before), rel=1e-5, abs=1e-12)
