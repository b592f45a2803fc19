import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1_000)
settings.load_profile("quick")


@pytest.fixture
def example():
    """Return a function that reads an example data set by name."""
    return lambda name: pd.read_csv(Path(__file__).parents[1] / "configs/data" / f"{name}.csv")


@pytest.fixture(scope="session")
def require_program():
    """Return a function that, for a missing program, skips the test, or fails it if CI is set."""

    def require(name, is_installed):
        if not is_installed:
            stop_test = pytest.fail if "CI" in os.environ else pytest.skip
            stop_test(f"{name} is not installed")

    return require
