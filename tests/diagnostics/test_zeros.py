"""The check of zeros, which must tell zero inflation from ordinary overdispersion."""

import numpy as np
import pandas as pd
import pytest

from reportgen import analyse


@pytest.mark.parametrize(("inflation", "theta", "allowed"), [(0, 1, range(3)), (0.3, 50, (19, 20))])
def test_only_inflated_zeros_are_flagged(inflation, theta, allowed):
    flagged_count = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=200)
        y = rng.poisson(rng.gamma(theta, np.exp(1.8 + 0.3 * x) / theta))
        frame = pd.DataFrame({"x": x, "y": y * (rng.random(200) >= inflation)})
        results = analyse(frame, response="y", predictor="x", model="poisson").results
        flagged_count += results["verdicts"]["zeros"] != "ok"
    assert flagged_count in allowed
