"""The charts of t tests and repeated measures: subjects' values, and residuals by stratum."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from reportgen.analysis import Analysis
from reportgen.arrays import FloatArray
from reportgen.data.factors import Factor
from reportgen.data.subjects import SubjectLayout, count_cells
from reportgen.models.means.base import MeansFit
from reportgen.models.means.one_sample import OneSampleFit
from reportgen.models.means.repeated_measures import RepeatedMeasuresFit
from reportgen.plotting.charts.assumptions import build_qq_panel
from reportgen.plotting.charts.chart import (
    MAX_SCATTER_POINTS,
    Axis,
    Chart,
    Intervals,
    Layer,
    Line,
    Panel,
    Points,
    ReferenceLine,
    Trajectories,
)
from reportgen.stats.contrasts import GridPoint, GridValue, get_grid_values, to_predictor_values
from reportgen.stats.inference import Estimate
from reportgen.words import classify_levels, to_sentence_case

MAX_SERIES, MAX_PANELS = 6, 9
# More lines than these in a panel would hide the means.
MAX_TRAJECTORIES, MAX_TRAJECTORIES_WITH_SERIES = 100, 30
DODGE_WIDTH, JITTER_HALF_WIDTH = 0.08, 0.15
STRATUM_TITLES = frozendict(
    values="Values",
    differences="Differences",
    within="Within-subject residuals",
    subject_means="Subjects’ means",
)


@dataclass(frozen=True)
class ProfileView:
    """The role of each factor in the profile plot."""

    x: Factor
    series: Factor | None
    panels: tuple[Factor, ...]
    averaged: tuple[Factor, ...]
    """The factors that would need too many panels."""
    has_trajectories: bool


def select_profile_view(layout: SubjectLayout) -> ProfileView:
    """Put the within-subject factor with the most levels on the x axis, and groups in series."""
    x = max(layout.within, key=lambda factor: len(factor.levels))
    others = [factor for factor in (*layout.between, *layout.within) if factor is not x]
    series = next((factor for factor in others if len(factor.levels) <= MAX_SERIES), None)
    panels: list[Factor] = []
    for factor in others:
        if factor is not series and count_cells([*panels, factor]) <= MAX_PANELS:
            panels.append(factor)
    averaged = tuple(factor for factor in others if factor not in (series, *panels))
    line_count = layout.subject_count / count_cells([f for f in panels if f in layout.between])
    line_count *= len(series.levels) if series and series in layout.within else 1
    limit = MAX_TRAJECTORIES_WITH_SERIES if series else MAX_TRAJECTORIES
    return ProfileView(x, series, tuple(panels), averaged, line_count <= limit and not averaged)


def build_profile_chart(analysis: Analysis[RepeatedMeasuresFit]) -> Chart:
    fit = analysis.fit
    view = select_profile_view(fit.layout)
    layers_by_point = {
        grid_point: tuple(_build_profile_layers(fit, view, grid_point))
        for grid_point in product(*map(get_grid_values, view.panels))
    }
    y = np.concatenate(
        [
            layer.y.ravel() if isinstance(layer, Trajectories) else np.r_[layer.low, layer.high]
            for layers in layers_by_point.values()
            for layer in layers
            if isinstance(layer, Trajectories | Intervals)
        ]
    )
    y_axis = replace(Axis.from_response(fit), included_values=(np.nanmin(y), np.nanmax(y)))
    panels = tuple(
        Panel(
            Axis.from_variable(view.x),
            y_axis,
            layers,
            to_sentence_case(", ".join(f"{v.variable.label}: {v.name}" for v in grid_point)),
        )
        for grid_point, layers in layers_by_point.items()
    )
    column_count = 1 if len(panels) == 1 else 2 if len(panels) in (2, 4) else 3
    return Chart(panels, column_count)


def _build_profile_layers(
    fit: RepeatedMeasuresFit, view: ProfileView, panel: GridPoint
) -> Iterator[Layer]:
    levels: list[GridValue | None] = [*get_grid_values(view.series)] if view.series else [None]
    foreground: list[Layer] = []
    for index, level in enumerate(levels):
        grid_point = (*panel, level) if level else panel
        series, legend = (index, _format_legend(level)) if level else (None, None)
        x = np.arange(len(view.x.levels)) + DODGE_WIDTH * (index - (len(levels) - 1) / 2)
        if view.has_trajectories:
            values = _select_values(fit.layout, grid_point)
            yield Trajectories(x, fit.sample.response.decode(values), series)
        cells = [(*grid_point, value) for value in get_grid_values(view.x)]
        matrix = fit.design.build_matrix(to_predictor_values(cells))
        means, low, high = _decode_estimates(fit, fit.inference.estimate_contrasts(matrix))
        foreground += [
            Line(x, means, series=series, legend=legend),
            Intervals(x, means, low, high, series=series, legend=legend),
        ]
    yield from foreground


def _format_legend(level: GridValue) -> str:
    factor = level.variable
    is_name = isinstance(factor, Factor) and classify_levels(factor.levels) == "name"
    return to_sentence_case(level.name if is_name else f"{factor.label}: {level.name}")


def _select_values(layout: SubjectLayout, grid_point: GridPoint) -> FloatArray:
    """Return the rows and columns of `layout.values` that have the levels of `grid_point`."""
    mask = np.ones(layout.sample.n, dtype=bool)
    for level in grid_point:
        mask &= level.variable.raw == level.value
    return layout.values[
        np.ix_(np.unique(layout.subject_codes[mask]), np.unique(layout.cell_codes[mask]))
    ]


def _decode_estimates(
    fit: MeansFit, estimates: list[Estimate]
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the estimates, their lower limits and their upper limits, in the data's units."""
    rows = np.array([(x.estimate, x.low, x.high) for x in estimates], dtype=float)
    means, *limits = fit.sample.response.decode(np.where(np.isnan(rows), rows[:, :1], rows).T)
    return means, np.fmin(*limits), np.fmax(*limits)


def build_one_sample_chart(analysis: Analysis[OneSampleFit]) -> Chart:
    fit = analysis.fit
    values = fit.sample.response.decode(fit.layout.values.ravel())
    rng = np.random.default_rng(0)
    jitter = rng.uniform(-JITTER_HALF_WIDTH, JITTER_HALF_WIDTH, len(values))
    layers = (
        Line(
            np.array([-0.45, 0.45]),
            np.full(2, float(fit.options.null_mean)),
            "guide",
            legend="Test value",
        ),
        Points(jitter, values, is_faint=len(values) <= MAX_SCATTER_POINTS),
        Intervals(np.zeros(1), *_decode_estimates(fit, [fit.coefficients[0].value])),
    )
    return Chart((Panel(Axis("", categories=("Sample",)), Axis.from_response(fit), layers),))


def build_stratum_chart(analysis: Analysis[MeansFit]) -> Chart:
    """Build a normal quantile plot and an index plot for each stratum."""
    fit, panels = analysis.fit, []
    row_numbers = fit.sample.row_numbers[fit.layout.first_indices] * 1.0
    for stratum in fit.strata:
        values, title = stratum.standardised, STRATUM_TITLES[stratum.name]
        label = "Standardised residual"
        qq_panel = build_qq_panel(np.sort(values.ravel()), analysis.config.confidence, label)
        points = Points(np.repeat(row_numbers, values.shape[1]), values.ravel())
        panels += [
            Panel(qq_panel.x, qq_panel.y, qq_panel.layers, f"{title}: Q–Q plot"),
            Panel(
                Axis("Row in the data file", has_integer_ticks=True),
                Axis(label),
                (ReferenceLine(y=0), points),
                f"{title} by row",
            ),
        ]
    return Chart(tuple(panels), column_count=2)
