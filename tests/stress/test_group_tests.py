"""Stress tests of rank tests and contingency tables on random data and configs."""

import numpy as np
import pandas as pd
import pytest

from tests.stress.assertions import SEED_COUNT, assert_most_inputs_give_reports
from tests.stress.generators import choose_one, sample_options

RATINGS = ["poor", "fair", "good", "great"]


def generate_input(family, seed):
    rng = np.random.default_rng(seed)
    level_count, size = choose_one(rng, 2, 2, 2, 3, 5, 11), choose_one(rng, 2, 4, 8, 15, 60)
    person, level = np.divmod(np.arange(level_count * size), level_count)
    noise = choose_one(rng, rng.normal, rng.exponential, rng.lognormal)(size=len(level))
    latent = level * choose_one(rng, 0, 0.5, 3) + noise * choose_one(rng, 1, 1, 1 + 4 * level)
    rating = np.digitize(latent, [0, 1, 2])
    frame = pd.DataFrame(
        {
            "person": person,
            "arm": [f"A{index}" for index in level],
            "amount": np.exp(latent / 20) * choose_one(rng, 1, 1e-7, 1e9),
            "tally": latent.round(),
            "rating": np.array(RATINGS)[rating],
            "event": np.where(latent > 1, "yes", "no"),
        }
    ).sample(frac=choose_one(rng, 1, 1, 0.9), random_state=seed)
    responses = ("amount", "tally", "rating") if family == "rank" else ("event", "event", "rating")
    config = {
        "response": (response := choose_one(rng, *responses)),
        "predictor": "arm",
        "model": {"type": family} | sample_options(rng, 0.4, subject="person"),
    } | sample_options(rng, 0.3, style="biology", confidence=0.99, id="person")
    if response == "rating":
        config["variables"] = {"rating": {"levels": [RATINGS[i] for i in np.unique(rating)]}}
    elif response == "amount":
        config["variables"] = {"amount": sample_options(rng, 0.4, transform="log", unit="%")}
    return seed, frame, config


@pytest.mark.parametrize("family", ["rank", "contingency"])
def test_most_group_tests_give_valid_reports(family):
    inputs = (generate_input(family, seed) for seed in range(SEED_COUNT))
    assert_most_inputs_give_reports(inputs, min_share=0.7)
