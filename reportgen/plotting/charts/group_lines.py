"""The fit chart of a mixed model, with a conditional line for each group."""

import functools
from collections.abc import Iterator

import numpy as np

from reportgen.analysis import Analysis
from reportgen.data.variables import NumericVariable
from reportgen.models.mixed.fit import MixedFit
from reportgen.models.mixed.structure import Grouping
from reportgen.plotting.charts.chart import Chart, Line
from reportgen.plotting.charts.fit import (
    build_axis_grid,
    build_fit_chart,
    build_predictor_values,
    get_series_mask,
)
from reportgen.plotting.charts.views import View

MAX_GROUP_LINES = 60


def build_mixed_fit_chart(analysis: Analysis[MixedFit]) -> Chart:
    return build_fit_chart(analysis, functools.partial(_iter_group_lines, analysis.fit))


def find_line_grouping(fit: MixedFit, view: View) -> Grouping | None:
    """Return the grouping that has a line for each group in `view`, if any.

    `view` must be along a numeric predictor that varies within its groups. A grouping with random
    slopes is preferred.
    """
    x = view.x_variable
    if x.is_categorical or not all(variable.is_categorical for variable in view.series_variables):
        return None
    groupings = (grouping for grouping in fit.structure.groupings if grouping.varies_within(x))
    return max(groupings, key=lambda grouping: bool(grouping.slopes), default=None)


def _iter_group_lines(fit: MixedFit, view: View, is_partial: bool) -> Iterator[Line]:
    """Yield the conditional line of each group, over that group's range of the x variable."""
    x, grouping = view.x_variable, find_line_grouping(fit, view)
    if not (isinstance(x, NumericVariable) and grouping):
        return
    has_legend = not is_partial and not view.series_variables
    legend = f"Each {grouping.label}" if has_legend else None
    for group in np.unique(np.linspace(0, grouping.group_count - 1, MAX_GROUP_LINES).round()):
        for grid_point in view.series:
            if (rows := get_series_mask(view, grid_point) & (grouping.codes == group)).any():
                grid = build_axis_grid(x, x.raw[rows], 25)
                values = build_predictor_values(view, grid, grid_point)
                fitted = fit.predict_row_groups(int(rows.argmax()), grouping, values)
                yield Line(grid, fitted, "faint", legend=legend)
