"""The forest plot of odds ratios, rate ratios or ratios of means."""

import numpy as np

from reportgen import numbers
from reportgen.analysis import Analysis
from reportgen.data.factors import Factor
from reportgen.models.base import ModelFit, SupportsContrasts
from reportgen.plotting.charts.chart import (
    Axis,
    Chart,
    Intervals,
    Panel,
    ReferenceLine,
    UnavailableChartError,
)
from reportgen.plotting.charts.views import MAX_FOREST_ROWS, list_focal_predictors
from reportgen.stats.reference_contrasts import (
    PERCENT_STEP,
    ReferenceContrast,
    compute_reference_contrasts,
)
from reportgen.words import singularise_unit, to_sentence_case


def select_plotted_contrasts(fit: ModelFit) -> list[ReferenceContrast]:
    """Return the contrasts of the predictors of interest that have no moderator."""
    assert isinstance(fit, SupportsContrasts)
    moderated = {variable for term in fit.design.interactions for variable in term.variables}
    plotted = set(list_focal_predictors(fit.sample)) - moderated
    contrasts = compute_reference_contrasts(fit.design, fit.inference)
    return [contrast for contrast in contrasts if contrast.variable in plotted]


def build_ratio_chart(analysis: Analysis) -> Chart:
    fit = analysis.fit
    # The y axis runs upwards, and the first predictor belongs at the top.
    contrasts = select_plotted_contrasts(fit)[:MAX_FOREST_ROWS][::-1] if fit.link else []
    if not contrasts:
        raise UnavailableChartError
    ratios = [contrast.value.to_ratio() for contrast in contrasts]
    estimates, low, high = np.array([(r.estimate, r.low, r.high) for r in ratios], dtype=float).T
    intervals = Intervals(np.arange(len(ratios)) * 1.0, estimates, low, high, is_horizontal=True)
    is_rate = "exposure" in fit.sample.extras
    name = "Odds ratio" if fit.link == "logit" else "Rate ratio" if is_rate else "Ratio of means"
    confidence = numbers.format_plain(100 * analysis.config.confidence)
    x = Axis(f"{name} ({confidence}% CI)", is_log=True)
    y = Axis("", categories=tuple(map(_format_contrast, contrasts)))
    return Chart((Panel(x, y, (ReferenceLine(x=1), intervals)),))


def _format_contrast(contrast: ReferenceContrast) -> str:
    variable = contrast.variable
    label = to_sentence_case(variable.label)
    if isinstance(variable, Factor):
        return f"{label}: {variable.levels[int(contrast.end)]} vs. {variable.levels[0]}"
    if contrast.kind == "percent":
        return f"{label} (per {PERCENT_STEP}% increase)"
    start, end = (
        numbers.format_data_value(value, variable.raw_sd)
        for value in (contrast.start, contrast.end)
    )
    unit = "percentage points" if variable.unit == "%" else variable.unit or "units"
    if contrast.kind != "step":
        return f"{label}: {end} vs. {start} {variable.unit or ''}".strip()
    if contrast.end == 1:
        return f"{label} (per {singularise_unit(unit) or ('unit' if unit == 'units' else unit)})"
    return f"{label} (per {numbers.format_plain(contrast.end)} {unit})"
