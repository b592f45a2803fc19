"""Arranging a sample by subject and cell."""

import numpy as np
import pandas as pd
import pytest

from reportgen.config.validation import validate_config
from reportgen.data.preparation.sample_builder import build_sample
from reportgen.data.subjects import build_subject_layout
from reportgen.data.table import build_table_from_frame
from reportgen.errors import ReportError

LONG = pd.DataFrame(
    {
        "who": ["Cy", "Al", "Bo", "Al", "Bo", "Cy"],
        "time": ["post", "pre", "pre", "post", "post", "pre"],
        "arm": ["b", "a", "a", "a", "a", "b"],
        "y": [6.0, 1, 3, 2, 4, 5],
    }
)


def build_layout(frame, **keys):
    defaults = {"data": "x.csv", "response": "y", "predictor": ["arm", "time"], "id": "who"}
    config = validate_config(defaults | keys)
    return build_subject_layout(build_sample(build_table_from_frame(frame), config))


def test_rows_are_matched_by_subject_and_not_by_order():
    layout = build_layout(LONG)
    assert layout.values.tolist() == [[2, 1], [4, 3], [6, 5]]
    assert [x.name for x in (*layout.within, *layout.between)] == ["time", "arm"]
    assert layout.group_codes.tolist() == [0, 0, 1]
    assert layout.sample.extras["subject"].levels == ("at row 2", "at row 3", "at row 1")


def test_subjects_with_some_or_no_values_are_dropped_and_counted():
    extra = {"who": ["Di", "Ed", "Ed"], "time": ["pre", "pre", "post"], "arm": "b"}
    layout = build_layout(pd.concat([LONG, pd.DataFrame(extra | {"y": [9, np.nan, np.nan]})]))
    assert (layout.subject_count, layout.incomplete_count, layout.sample.n) == (3, 2, 6)


def test_replicates_are_averaged():
    layout = build_layout(pd.concat([LONG, LONG[:1].assign(y=8.0)]))
    assert layout.has_replicates
    assert layout.values[2].tolist() == [7, 5]


def test_wide_row_is_the_default_subject():
    frame = pd.DataFrame({"a": [1, 3, np.nan, 7], "b": [2, 5, 6, 9]})
    reshape = {"columns": {"a": "pre", "b": "post"}, "names_to": "time", "values_to": "y"}
    layout = build_layout(frame, reshape=reshape, predictor="time", id=None)
    assert layout.values.tolist() == [[1, 2], [3, 5], [7, 9]]
    assert layout.incomplete_count == 1


def test_error_names_the_factor_that_varies_within_one_subject():
    with pytest.raises(ReportError, match='"arm" varies within only 1 of them'):
        build_layout(LONG.assign(arm=["b", "a", "a", "a", "a", "a"]))


def test_missing_subject_column_is_refused():
    with pytest.raises(ReportError, match="`subject` under `model`"):
        build_layout(LONG, id=None)
