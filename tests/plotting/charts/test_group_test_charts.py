"""The arrays of the charts of rank tests and contingency tables."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.cbook import boxplot_stats
from statsmodels.stats.proportion import proportion_confint

from reportgen.analysis import run_analysis
from reportgen.config.validation import validate_config
from reportgen.data.table import build_table_from_frame
from reportgen.plotting.charts.chart import Intervals, Line, Points, Trajectories
from reportgen.plotting.charts.registry import build_chart


def select_layers(frame, layer_class, figure="fit", **keys):
    analysis = run_analysis(build_table_from_frame(frame), validate_config({"data": "x", **keys}))
    [panel] = build_chart(figure, analysis).panels
    return [layer for layer in panel.layers if isinstance(layer, layer_class)]


def test_boxes_and_distributions_match_the_groups(example):
    frame, keys = (
        example("warpbreaks"),
        {"response": "breaks", "predictor": "wool", "model": "rank"},
    )
    points, lines = (select_layers(frame, layer_class, **keys) for layer_class in (Points, Line))
    steps = select_layers(frame, Line, "distributions", **keys)
    for index, (_, values) in enumerate(frame.groupby("wool").breaks):
        [box] = boxplot_stats(values)
        outline, median = lines[2 * index : 2 * index + 2]
        assert {*median.y} == {box["med"]}
        assert {*outline.y[~np.isnan(outline.y)]} == {
            box[k] for k in ("q1", "q3", "whislo", "whishi")
        }
        assert [*points[index].y] == [*steps[index].x[::2]] == sorted(values)


def test_trajectories_join_each_subject(example):
    frame = example("sleepstudy").sample(frac=1, random_state=0)
    model = {"type": "rank", "subject": "Subject"}
    [layer] = select_layers(frame, Trajectories, response="Reaction", predictor="Days", model=model)
    expected = frame.pivot_table(index="Subject", columns="Days", values="Reaction").to_numpy()
    assert np.array(sorted(layer.y.tolist())) == pytest.approx(np.array(sorted(expected.tolist())))


def test_percentages_have_wilson_intervals(example):
    frame = example("quine")
    [layer] = select_layers(frame, Intervals, response="Lrn", predictor="Sex", model="contingency")
    counts = pd.crosstab(frame.Sex, frame.Lrn).to_numpy()
    limits = proportion_confint(counts[:, 1], counts.sum(axis=1), method="wilson")
    assert layer.estimates == pytest.approx(100 * counts[:, 1] / counts.sum(axis=1))
    assert np.array([layer.low, layer.high]) == pytest.approx(100 * np.array(limits))
