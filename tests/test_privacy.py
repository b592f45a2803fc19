"""No output quotes a grouping column, or a column that the config does not name."""

import numpy as np
import pandas as pd
import pytest

from reportgen.config.validation import validate_config
from reportgen.data.table import build_table_from_frame
from reportgen.pipeline import build_report

MIXED = {"model": {"type": "mixed", "group": "person"}}


def build_files(**keys):
    """Return the text of each file, for data whose fourth group (rows 19 to 24) is influential."""
    rng = np.random.default_rng(0)
    group, x = np.divmod(np.arange(72), 6)
    y = x + rng.normal(size=12)[group] + rng.normal(size=72) + 8 * x * (group == 3)
    frame = pd.DataFrame({"x": x, "y": np.where(group == 11, np.nan, y)})
    frame["person"] = [f"Secret{chr(97 + index)}" for index in group]
    frame["email"] = frame["person"] + "@example.org"
    frame.loc[1, "person"] = frame.loc[1, "person"].upper()
    config = validate_config({"data": "data.csv", "response": "y", "predictor": "x", **keys})
    files = build_report(config, build_table_from_frame(frame), ["html"], None).files
    return {name: content.decode() for name, content in files.items()}


@pytest.mark.parametrize("keys", [MIXED, {"cluster": "person"}, {}], ids=str)
def test_outputs_omit_group_names_without_id(keys):
    assert [name for name, text in build_files(**keys).items() if "secret" in text.lower()] == []


def test_influential_group_is_identified_by_first_row():
    assert '"at row 19"' in build_files(**MIXED)["results.json"]


def test_id_column_keeps_group_names():
    assert '"Secretd"' in build_files(**MIXED, id="person")["results.json"]
