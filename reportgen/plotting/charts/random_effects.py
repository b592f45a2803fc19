"""Diagnostic charts of a mixed model: its predicted random effects, and its quantile residuals."""

from dataclasses import replace

import numpy as np

from reportgen.analysis import Analysis
from reportgen.models.mixed.fit import MixedFit
from reportgen.models.mixed.generalised import GeneralisedMixedFit
from reportgen.plotting.charts.assumptions import build_qq_panel, build_residual_chart
from reportgen.plotting.charts.chart import Chart
from reportgen.words import to_sentence_case


def build_random_effect_chart(analysis: Analysis[MixedFit]) -> Chart:
    """Build a normal Q–Q plot of each intercept and slope whose variance is not zero."""
    panels = []
    for component in analysis.fit.components:
        for regressor, effects in component.effects.items():
            standardised = np.sort(effects - effects.mean()) / (effects.std(ddof=1) or 1)
            names = (part.level or part.variable.label for part in regressor.components)
            title = f"{component.grouping.label}: {' × '.join(names) or 'intercept'}"
            panel = build_qq_panel(standardised, analysis.config.confidence, "Standardised effect")
            panels.append(replace(panel, title=to_sentence_case(title)))
    return Chart(tuple(panels), column_count=min(len(panels), 2 if len(panels) in (2, 4) else 3))


def build_conditional_residual_chart(analysis: Analysis[GeneralisedMixedFit]) -> Chart:
    fit = analysis.fit
    return build_residual_chart(fit, analysis.config.confidence, fit.quantile_residuals)
