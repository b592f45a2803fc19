"""The fits of the models under `compare`, on the original scale of the data."""

from dataclasses import replace

import numpy as np

from reportgen.analysis import Analysis
from reportgen.data.variables import NumericVariable
from reportgen.errors import ReportError
from reportgen.models.base import SupportsPrediction
from reportgen.plotting.charts.chart import Axis, Chart, Line, Panel, Points
from reportgen.plotting.charts.fit import build_axis_grid
lazy from reportgen.refitting.candidate_model import CandidateModel
lazy from reportgen.refitting.comparison import ModelComparison


def build_comparison_chart(analysis: Analysis) -> Chart:
    if not (comparison := analysis.model_comparison) or not comparison.plottable_candidates:
        raise ReportError('the figure "comparison" needs models under `compare` that predict.')
    if comparison.shared_predictor:
        return Chart((_build_curve_panel(comparison, comparison.shared_predictor),))
    return Chart(
        tuple(map(_build_observed_fitted_panel, comparison.plottable_candidates)),
        column_count=min(len(comparison.plottable_candidates), 2),
    )


def _get_model_name(candidate: CandidateModel) -> str:
    return candidate.name or "Main model"


def _create_linear_axis(variable: NumericVariable) -> Axis:
    """Return a linear axis, since a log axis cannot show a candidate's negative predictions."""
    return replace(Axis.from_variable(variable), is_log=False)


def _build_curve_panel(comparison: ModelComparison, x: NumericVariable) -> Panel:
    y = comparison.candidates[0].fit.sample.response
    grid = build_axis_grid(x, point_count=200)
    lines = []
    for index, candidate in enumerate(comparison.plottable_candidates):
        assert isinstance(candidate.fit, SupportsPrediction)
        predictor = candidate.fit.sample.numeric_predictors[0]
        fitted = candidate.fit.predict({predictor.name: predictor.encode(grid)}).fit
        lines.append(Line(grid, fitted, series=index, legend=_get_model_name(candidate)))
    return Panel(_create_linear_axis(x), _create_linear_axis(y), (Points(x.raw, y.raw), *lines))


def _build_observed_fitted_panel(candidate: CandidateModel) -> Panel:
    y = candidate.fit.sample.response
    fitted = candidate.fitted
    assert fitted is not None
    diagonal = np.array([min(y.raw.min(), fitted.min()), max(y.raw.max(), fitted.max())])
    layers = Line(diagonal, diagonal, "guide"), Points(fitted, y.raw)
    fitted_axis = Axis(f"Fitted value ({y.unit})" if y.unit else "Fitted value")
    return Panel(fitted_axis, _create_linear_axis(y), layers, _get_model_name(candidate))
