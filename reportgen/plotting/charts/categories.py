"""The fitted probability of each level of an ordered response."""

import re
from collections.abc import Iterator

import numpy as np

from reportgen.analysis import Analysis
from reportgen.data.factors import Factor
from reportgen.models.ordinal.fit import OrdinalFit
from reportgen.plotting.charts.chart import Axis, Band, Chart, Intervals, Line, Panel
from reportgen.plotting.charts.fit import (
    CATEGORY_WIDTH,
    build_axis_grid,
    build_predictor_values,
    format_series_name,
    get_series_mask,
)
from reportgen.plotting.charts.views import MAX_SERIES, View, select_category_panels
from reportgen.stats.contrasts import GridPoint
from reportgen.words import to_sentence_case


def build_category_chart(analysis: Analysis[OrdinalFit]) -> Chart:
    fit = analysis.fit
    panel_views = select_category_panels(fit)[0]
    layers_by_panel = [
        tuple(_iter_level_layers(fit, view, grid_point)) for view, grid_point in panel_views
    ]
    upper_values = [
        layer.y if isinstance(layer, Line) else layer.high
        for panel_layers in layers_by_panel
        for layer in panel_layers
    ]
    # A line at x = NaN is not drawn, but gives every panel the same upper y limit.
    limit_line = Line(np.array([np.nan]), np.concatenate(upper_values).max(keepdims=True))
    panels = tuple(
        Panel(
            Axis.from_variable(view.x_variable),
            Axis("Probability", lower_limit=0),
            (*panel_layers, limit_line),
            format_series_name(View(view.x_variable), grid_point)
            or to_sentence_case(view.x_variable.label),
        )
        for (view, grid_point), panel_layers in zip(panel_views, layers_by_panel, strict=True)
    )
    return Chart(panels, column_count=min(len(panels), 2))


def _iter_level_layers(
    fit: OrdinalFit, view: View, grid_point: GridPoint
) -> Iterator[Line | Band | Intervals]:
    """Yield each response level's probability and confidence limits at `grid_point`."""
    x = view.x_variable
    level_count = len(fit.outcome.levels)
    if isinstance(x, Factor):
        grid = np.arange(len(x.levels)) * 1.0
    else:
        grid = build_axis_grid(x, x.raw[get_series_mask(view, grid_point)])
    for index, (level, bands) in enumerate(
        fit.predict_categories(build_predictor_values(view, grid, grid_point)).items()
    ):
        limits = bands.ci_low, bands.ci_high
        has_word = re.search(r"[^\W\d]{2}", level)
        legend = to_sentence_case(level if has_word else f"{fit.outcome.label}: {level}")
        if x.is_categorical:
            positions = grid + CATEGORY_WIDTH * ((index + 0.5) / level_count - 0.5)
            yield Intervals(positions, bands.fit, *limits, series=index, legend=legend)
            continue
        if level_count <= MAX_SERIES:
            yield Band(grid, *limits, series=index)
        yield Line(grid, bands.fit, series=index, legend=legend)
