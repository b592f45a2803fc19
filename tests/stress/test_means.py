"""Random designs of repeated measures and single samples give a report or a clear refusal."""

from itertools import product

import numpy as np
import pandas as pd

from tests.stress.assertions import SEED_COUNT, assert_most_inputs_give_reports

CONTRASTS = ["tukey", "tukey", "dunnett", "fdr", "none", {"first": {"a": -1, "b": 1}}]


def draw_response(rng, subjects):
    y = rng.normal(size=subjects.max() + 1)[subjects] + rng.standard_t(3, len(subjects))
    return [y, np.exp(y), np.round(y).clip(-1, 1), y * 1e-5, y * 1e4 + 1e7][rng.integers(5)]


def generate_repeated_measures(seed):
    rng = np.random.default_rng(seed)
    within = {
        name: "abcde"[: rng.integers(2, 6)] for name in ["time", "task"][: rng.integers(1, 3)]
    }
    subject_count = int(rng.choice([3, 8, 14, 40]))
    rows = product(range(subject_count), *within.values())
    frame = pd.DataFrame(rows, columns=["id", *within])
    subjects = frame["id"].to_numpy()
    frame["arm"] = np.array([*"aabac"])[subjects % rng.choice([3, 5])]
    frame["y"] = draw_response(rng, subjects)
    frame["y"] += (
        frame["y"].std() * rng.choice([0, 2]) * frame["time"].eq("b") * frame["arm"].eq("a")
    )
    frame.loc[rng.choice(len(frame), rng.integers(2)), "y"] = np.nan
    predictors = [*within, "arm"] if subject_count > 3 and rng.random() < 0.5 else [*within]
    transform = rng.choice(["log", "inverse"]) if frame["y"].min() > 0 and seed % 2 else None
    config = {
        "response": "y",
        "predictor": rng.permutation(predictors).tolist(),
        "model": {"type": "repeated_measures", "subject": "id"},
        "contrasts": {"time": CONTRASTS[rng.integers(len(CONTRASTS))]},
        "variables": {"y": {"transform": transform and str(transform)}},
        "style": ["apa", "biology"][rng.integers(2)],
    }
    return seed, frame, config


def generate_one_sample(seed):
    rng = np.random.default_rng(seed)
    y = draw_response(rng, np.arange(rng.choice([2, 3, 7, 30, 200])))
    config = {
        "response": "y",
        "model": {"type": "one_sample", "null_mean": 1},
        "variables": {"y": {"transform": "log" if y.min() > 0 and seed % 2 else None}},
        "style": ["apa", "biology"][rng.integers(2)],
    }
    return seed, pd.DataFrame({"y": y}), config


def test_repeated_measures_give_reports():
    assert_most_inputs_give_reports(map(generate_repeated_measures, range(SEED_COUNT)), 0.7)


def test_single_samples_give_reports():
    assert_most_inputs_give_reports(map(generate_one_sample, range(SEED_COUNT)), 0.8)
