"""False positives of the mixed models' default tests, and how often their checks flag.

Usage: python benchmarks/mixed_error_rates.py [STUDIES [TEXT]]. TEXT selects scenarios by name.
In every scenario `x` and `f` vary within groups, `arm` varies between them, and none has an effect.
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.config.validation import validate_config
from reportgen.data.preparation.sample_builder import build_sample
from reportgen.data.table import build_table_from_frame
from reportgen.errors import ReportError
from reportgen.families import diagnose_fit, fit_model


@dataclass(frozen=True)
class Scenario:
    family: str
    group_count: int = 8
    mean_group_size: int = 12
    slope_sd: float = 0
    level_sd: float = 0
    """The SD of each group's own deviation at each level of `f`."""
    theta: float = np.inf
    item_count: int = 0
    """The number of crossed items, whose slopes vary as the groups' do."""
    predictors: tuple[str, ...] = ("x", "arm")


SCENARIOS = {
    "linear, sound": Scenario("mixed"),
    "linear, slope SD 0.2": Scenario("mixed", slope_sd=0.2),
    "linear, slope SD 0.35": Scenario("mixed", slope_sd=0.35),
    "linear, slope SD 1": Scenario("mixed", slope_sd=1),
    "linear, factor's effect varies": Scenario("mixed", level_sd=0.5, predictors=("f", "arm")),
    "linear, crossed slopes vary": Scenario("mixed", 12, slope_sd=0.3, item_count=8),
    "logistic, sound": Scenario("logistic", mean_group_size=25),
    "logistic, slope SD 0.6": Scenario("logistic", mean_group_size=25, slope_sd=0.6),
    "logistic, 40 groups of 5": Scenario("logistic", 40, 5),
    "Poisson, sound": Scenario("poisson"),
    "Poisson, overdispersed": Scenario("poisson", theta=2),
    "Poisson, slope SD 0.25": Scenario("poisson", slope_sd=0.25),
    "negative binomial, sound": Scenario("negative_binomial", theta=2),
}


def simulate_study(scenario: Scenario, rng: np.random.Generator) -> pd.DataFrame:
    count = scenario.group_count
    sizes = np.round(scenario.mean_group_size * rng.uniform(0.6, 1.4, count)).astype(int)
    group = np.repeat(np.arange(count), sizes)
    x, f = rng.normal(size=len(group)), np.arange(len(group)) % 3
    eta = rng.normal(0, 0.7, count)[group] + rng.normal(0, scenario.slope_sd, count)[group] * x
    eta += rng.normal(0, scenario.level_sd, (count, 3))[group, f]
    item = rng.integers(scenario.item_count or 1, size=len(group))
    if scenario.item_count:
        intercepts, slopes = rng.normal(0, (0.5, scenario.slope_sd), (scenario.item_count, 2)).T
        eta += intercepts[item] + slopes[item] * x
    if scenario.family == "mixed":
        y = rng.normal(eta)
    elif scenario.family == "logistic":
        y = rng.binomial(1, 1 / (1 + np.exp(-eta)))
    else:
        theta = min(scenario.theta, 1e9)
        y = rng.poisson(2.5 * np.exp(eta) * rng.gamma(theta, 1 / theta, len(eta)))
    levels = np.array(["a", "b", "c"])
    return pd.DataFrame(
        {"y": y, "x": x, "f": levels[f], "arm": levels[group % 2], "group": group, "item": item}
    )


def measure_rates(scenario: Scenario, study_count: int) -> dict[str, float]:
    """Return the share of studies with each term significant, and with each check flagged."""
    groups = ["group", "item"] if scenario.item_count else ["group"]
    model = {"type": scenario.family, "group": groups, "nested": False}
    config = validate_config(
        {"data": "simulated", "response": "y", "predictor": scenario.predictors, "model": model}
    )
    rng, counts = np.random.default_rng(0), Counter[str]()
    for _ in range(study_count):
        table = build_table_from_frame(simulate_study(scenario, rng))
        try:
            fit = fit_model(build_sample(table, config), config)
        except ReportError:
            counts["refused"] += 1
            continue
        for entry in fit.terms:
            counts[entry.term.key] += bool(entry.test and (entry.test.p or 0) < 0.05)
        counts["clustered"] += fit.errors.allows_clusters
        counts.update(
            name for name, result in diagnose_fit(fit, config).items() if result.is_flagged
        )
    return {name: count / study_count for name, count in counts.items()}


def main(study_count: str = "1000", text: str = "") -> None:
    for name, scenario in SCENARIOS.items():
        if text in name:
            rates = measure_rates(scenario, int(study_count))
            print(f"{name}:", *(f"{key} {rate:.1%};" for key, rate in rates.items()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
