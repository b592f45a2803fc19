"""Correlations."""

from reportgen.analysis import Analysis
from reportgen.config.models.linear import CorrelationOptions
from reportgen.diagnostics.influence import INFLUENCE
from reportgen.diagnostics.linearity import LINEARITY
from reportgen.diagnostics.runner import combine_diagnostic
from reportgen.families.base import ModelFamily
from reportgen.interpretation.correlation import CorrelationInterpretation
from reportgen.models.correlation import CORRELATION_SYMBOLS, CorrelationFit, fit_correlation
from reportgen.plotting.charts.chart import Chart
from reportgen.plotting.charts.pairs import build_pairs_chart
from reportgen.plotting.charts.registry import SHARED_CHARTS


def _build_correlation_chart(analysis: Analysis[CorrelationFit]) -> Chart:
    fit = analysis.fit
    return build_pairs_chart(
        analysis, CORRELATION_SYMBOLS[fit.method], lambda x, y: fit.get_pair(x, y).value.estimate
    )


CORRELATION: ModelFamily[CorrelationOptions, CorrelationFit] = ModelFamily(
    label="correlation",
    options_template=None,
    fit_model=fit_correlation,
    diagnostics=(
        combine_diagnostic(LINEARITY, lambda fit: fit.component_fits),
        combine_diagnostic(INFLUENCE, lambda fit: fit.component_fits),
    ),
    create_sensitivity=None,
    create_interpretation=CorrelationInterpretation,
    charts={
        **SHARED_CHARTS,
        "pairs": _build_correlation_chart,
    },
    remedies=None,
    alternatives=frozenset(),
    likelihood_kind="density",
)
