"""The arrays of the charts that depend on the design: forest plots, letters and joined means."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from reportgen.analysis import run_analysis
from reportgen.config.validation import validate_config
from reportgen.data.table import build_table_from_frame
from reportgen.interpretation.display_items import DisplayItems
from reportgen.plotting.charts import chart
from reportgen.plotting.charts.registry import build_chart
from reportgen.plotting.rendering.figure import RenderedFigure
from reportgen.stats.compact_letters import assign_compact_letters
from tests.plotting.charts.builders import DATA, get_layers

FRAME = DATA.assign(
    flag=(DATA.x > 5) * 1, week=[f"week {index // 30}" for index in range(len(DATA))]
)


def analyse_frame(**options):
    config = validate_config({"data": "data.csv", "response": "y"} | options)
    return run_analysis(build_table_from_frame(FRAME), config)


def test_forest_plot_has_ratios_per_step_and_against_the_reference():
    analysis = analyse_frame(
        response="event", predictors=["x", "arm"], model="logistic", variables={"x": {"per": 2}}
    )
    (panel,) = build_chart("ratios", analysis).panels
    expected = smf.logit("event ~ x + arm", FRAME).fit(disp=0).params
    expected = np.exp(expected[["arm[T.gamma]", "arm[T.beta]", "x"]] * [1, 1, 2])
    assert get_layers(panel, chart.Intervals)[0].estimates == pytest.approx(expected, rel=1e-5)
    assert panel.y.categories[0] == "Arm: gamma vs. alpha"
    items = DisplayItems(analysis)
    assert (items.main_figure, items.main_tables[0]) == ("ratios", "ratios")
    totals = [row.counts.total for row in items.ratio_groups[1].rows]
    assert totals == FRAME.groupby("arm").event.sum().tolist()


@pytest.mark.parametrize("centre", [False, True])
def test_indicator_is_drawn_as_two_groups(centre):
    analysis = analyse_frame(predictors=["flag"], variables={"flag": {"centre": centre}})
    (panel,) = build_chart("fit", analysis).panels
    assert panel.x.categories == ("0", "1")
    expected = FRAME.groupby("flag").y.mean()
    assert get_layers(panel, chart.Intervals)[0].estimates == pytest.approx(expected)


def test_means_are_joined_over_time_by_group():
    analysis = analyse_frame(predictors=["arm", "week"], interactions=[["arm", "week"]])
    (panel,) = build_chart("fit", analysis).panels
    expected = FRAME.groupby(["arm", "week"]).y.mean().unstack().to_numpy()
    assert np.array([line.y for line in get_layers(panel, chart.Line)]) == pytest.approx(expected)
    assert DisplayItems(analysis).main_tables == ("groups", "terms")


def test_simple_slopes_fill_the_figure_and_are_labelled_by_sd():
    analysis = analyse_frame(predictors=["x", "z", "arm"], interactions=[["x", "z"]])
    (panel,) = build_chart("fit", analysis).panels
    names = [line.legend.partition(" (")[0] for line in get_layers(panel, chart.Line)]
    assert names == ["z: −1 SD", "z: mean", "z: +1 SD"]
    assert [panel.title for panel in build_chart("partial_effects", analysis).panels] == ["Arm"]


def test_letters_follow_the_pairwise_tests():
    analysis = analyse_frame(response="clustered", predictors=["site"])
    letters = build_chart("fit", analysis).panels[0].category_letters
    differences = analysis.marginal_comparisons[0].differences
    shared = [bool(set(first) & set(second)) for first, second in combinations(letters, 2)]
    assert shared == [difference.value.test.p >= 0.05 for difference in differences]


@given(st.sets(st.sampled_from(list(combinations(range(6), 2)))))
def test_groups_share_a_letter_unless_they_differ(different_pairs):
    letters = assign_compact_letters(range(6), different_pairs)
    for first, second in combinations(range(6), 2):
        is_disjoint = set(letters[first]).isdisjoint(letters[second])
        assert is_disjoint == ((first, second) in different_pairs)


def test_path_diagram_and_trajectories_are_drawn():
    arrow = chart.Arrow(chart.Node(0, 0, "Dose"), chart.Node(1, 1, "Pain"), "a = 0.5")
    layers = chart.PathDiagram((arrow,)), chart.Trajectories(np.arange(2.0), np.eye(2))
    panels = tuple(chart.Panel(chart.Axis("x"), chart.Axis("y"), (layer,)) for layer in layers)
    svg = RenderedFigure("paths", chart.Chart(panels, 2)).encode("svg").decode()
    assert all(text in svg for text in ("Dose", "Pain", "a = 0.5"))
    assert "nan" not in svg
