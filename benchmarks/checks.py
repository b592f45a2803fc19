"""How often each check flags a sound study, by family: `python -m benchmarks.checks [STUDIES]`."""

import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

import reportgen

ROW_COUNTS = (30, 120)
type Simulator = Callable[[np.random.Generator, np.ndarray], np.ndarray]


def simulate_normal(rng: np.random.Generator, eta: np.ndarray) -> np.ndarray:
    return eta + rng.normal(size=len(eta))


def simulate_negative_binomial(rng: np.random.Generator, eta: np.ndarray) -> np.ndarray:
    return rng.poisson(rng.gamma(2, np.exp(1.2 + eta) / 2))


# By name: the response under the model's own assumptions, and the config keys.
SCENARIOS: dict[str, tuple[Simulator, dict[str, object]]] = {
    "linear": (simulate_normal, {"order": "time"}),
    "linear, whole numbers": (lambda rng, eta: (1.5 * simulate_normal(rng, eta)).round(), {}),
    "tobit": (
        lambda rng, eta: np.minimum(simulate_normal(rng, eta), 0.8),
        {"model": {"type": "tobit", "upper": 0.8}},
    ),
    "gls": (simulate_normal, {"model": {"type": "gls", "variance": {"exp": "x"}}}),
    "huber": (simulate_normal, {"model": "huber"}),
    "gam": (simulate_normal, {"model": "gam"}),
    "mixed": (
        lambda rng, eta: simulate_normal(rng, eta + rng.normal(size=10)[np.arange(len(eta)) % 10]),
        {"model": {"type": "mixed", "group": "site"}},
    ),
    "nonlinear": (
        lambda rng, eta: 10 * np.exp(eta) + rng.normal(size=len(eta)),
        {"model": {"type": "nonlinear", "curve": "exponential"}, "predictor": "x"},
    ),
    "logistic": (lambda rng, eta: rng.binomial(1, expit(eta)), {"model": "logistic"}),
    "logistic, 20 trials": (
        lambda rng, eta: rng.binomial(20, expit(eta)),
        {"model": {"type": "logistic", "trials": "trials"}},
    ),
    "poisson": (lambda rng, eta: rng.poisson(np.exp(0.7 + eta)), {"model": "poisson"}),
    "poisson, overdispersed": (simulate_negative_binomial, {"model": "poisson"}),
    "negative binomial": (simulate_negative_binomial, {"model": "negative_binomial"}),
    "gamma": (lambda rng, eta: rng.gamma(3, np.exp(eta)), {"model": "gamma"}),
    "ordinal": (
        lambda rng, eta: np.digitize(eta + rng.logistic(size=len(eta)), [-1, 0, 1]),
        {"model": "ordinal"},
    ),
}


def count_flags(name: str, row_count: int, study_count: int) -> Counter[str]:
    """Return the number of simulated studies that each check flags, and the number refused."""
    simulate, keys = SCENARIOS[name]
    flags: Counter[str] = Counter()
    for seed in range(study_count):
        rng, index = np.random.default_rng([seed, row_count]), np.arange(row_count)
        x = rng.uniform(-1.7, 1.7, row_count)
        columns = {"x": x, "arm": rng.permutation(index % 2), "site": index % 10, "time": index}
        frame = pd.DataFrame({**columns, "trials": 20, "y": simulate(rng, 0.5 * x)})
        frame["arm"] = frame["arm"].map({0: "control", 1: "treated"})
        try:
            report = reportgen.analyse(
                frame, **{"response": "y", "predictor": ["x", "arm"], **keys}
            )
        except reportgen.ReportError:
            flags["(refused)"] += 1
            continue
        verdicts = report.results["verdicts"].items()
        flags.update(check for check, level in verdicts if level in ("concern", "violated"))
    return flags


if __name__ == "__main__":
    study_count = int(sys.argv[1]) if sys.argv[1:] else 400
    for name in sys.argv[2:] or SCENARIOS:
        for row_count in ROW_COUNTS:
            flags = count_flags(name, row_count, study_count).most_common()
            rates = ", ".join(f"{check} {count / study_count:.0%}" for check, count in flags)
            print(f"{name}, n = {row_count}: {rates}", flush=True)
