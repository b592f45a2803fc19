"""The arrays of the charts of t tests and repeated measures."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen.analysis import run_analysis
from reportgen.config.validation import validate_config
from reportgen.data.table import build_table_from_frame
from reportgen.plotting.charts.chart import Intervals, Line, Points, Trajectories
from reportgen.plotting.charts.registry import build_chart

FRAME = pd.read_csv(Path(__file__).parents[2] / "reference/data/simulated_repeated.csv")
REPEATED = {"type": "repeated_measures", "subject": "id"}


def build_panels(name, **keys):
    config = validate_config({"data": "x.csv", "response": "y"} | keys)
    return build_chart(name, run_analysis(build_table_from_frame(FRAME), config)).panels


def select_layers(panel, layer_type):
    return [layer for layer in panel.layers if isinstance(layer, layer_type)]


def test_profile_has_each_subject_and_each_cell_mean_on_one_scale():
    panels = build_panels("fit", predictor=["task", "time", "arm"], model=REPEATED)
    assert [panel.title for panel in panels] == ["Task: easy", "Task: hard"]
    assert panels[0].y == panels[1].y
    for panel, (_, rows) in zip(panels, FRAME.groupby("task"), strict=True):
        layers = select_layers(panel, Trajectories), select_layers(panel, Intervals)
        for lines, intervals, (_, arm) in zip(*layers, rows.groupby("arm"), strict=True):
            expected = arm.pivot_table("y", "id", "time").to_numpy()
            assert lines.y == pytest.approx(expected)
            assert intervals.estimates == pytest.approx(expected.mean(axis=0))


def test_one_sample_chart_has_back_transformed_interval_and_test_value():
    model = {"type": "one_sample", "null_mean": 9}
    (panel,) = build_panels("fit", model=model, variables={"y": {"transform": "log"}})
    (interval,) = select_layers(panel, Intervals)
    expected = np.exp(stats.ttest_1samp(np.log(FRAME.y), 0).confidence_interval())
    assert [*interval.low, *interval.high] == pytest.approx(expected)
    assert select_layers(panel, Line)[0].y == pytest.approx([9, 9])
    assert select_layers(panel, Points)[0].y == pytest.approx(FRAME.y)


def test_quantile_plot_of_paired_test_shows_standardised_differences():
    panel, _ = build_panels("assumptions", predictor="task", model=REPEATED)
    means = FRAME.pivot_table("y", "id", "task")
    expected = np.sort(stats.zscore(means.hard - means.easy))
    assert select_layers(panel, Points)[0].y == pytest.approx(expected)
