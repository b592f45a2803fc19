"""Seeded data, and typed access to the charts built from it."""

import numpy as np
import pandas as pd
from scipy import special

from reportgen.analysis import run_analysis
from reportgen.config.validation import validate_config
from reportgen.data.table import build_table_from_frame
from reportgen.plotting.charts.chart import Panel
from reportgen.plotting.charts.registry import build_chart

ROW_COUNT = 120
OUTLIER_INDEX = 17


def _simulate_data() -> pd.DataFrame:
    rng = np.random.default_rng(5)
    x, z = rng.uniform(1, 10, (2, ROW_COUNT))
    noise = rng.normal(size=ROW_COUNT)
    site = np.arange(ROW_COUNT) % 12
    y = 12 + 1.5 * x - 0.4 * z + noise
    latent = 0.5 * (x - 5) + rng.logistic(size=ROW_COUNT)
    frame = pd.DataFrame(
        {
            "x": x,
            "z": z,
            "y": y,
            "arm": np.array(["alpha", "beta", "gamma"])[site % 3],
            "site": [f"site {index:02}" for index in site],
            "clustered": y + rng.normal(0, 3, 12)[site],
            "contaminated": y + 40 * (np.arange(ROW_COUNT) == OUTLIER_INDEX),
            "event": rng.binomial(1, special.expit(0.6 * (x - 5))),
            "visits": rng.poisson(np.exp(0.3 + 0.2 * x)),
            "overdispersed": rng.poisson(np.exp(1 + 0.2 * x) * rng.gamma(2, 0.5, ROW_COUNT)),
            "grade": np.digitize(latent, [-1, 1]) + 1,
            "rate": 20 * x / (3 + x) + 0.5 * noise,
        }
    )
    return frame.round(4)


DATA = _simulate_data()


def build_panels(name: str, **options: object) -> tuple[Panel, ...]:
    """Return the panels of chart `name`. `options` override a config that regresses y on x."""
    defaults = {"data": "data.csv", "response": "y", "predictors": ["x"]}
    analysis = run_analysis(build_table_from_frame(DATA), validate_config(defaults | options))
    return build_chart(name, analysis).panels


def get_layers[LayerT](panel: Panel, layer_type: type[LayerT]) -> list[LayerT]:
    return [layer for layer in panel.layers if isinstance(layer, layer_type)]
