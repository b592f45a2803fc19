"""The major axis and the standardised major axis."""

from functools import partial

from reportgen.analysis import Analysis
from reportgen.config.models.lines import MajorAxisOptions
from reportgen.diagnostics.equal_variance import LEAST_SQUARES_EQUAL_VARIANCE
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.influence import INFLUENCE
from reportgen.diagnostics.linearity import LINEARITY
from reportgen.diagnostics.normality import NORMALITY
from reportgen.diagnostics.runner import delegate_diagnostic
from reportgen.families.base import ModelFamily
from reportgen.interpretation.major_axis import AxisInterpretation
from reportgen.models.linear.fit import LinearFit
from reportgen.models.major_axis import AxisFit, fit_major_axis
from reportgen.plotting.charts.assumptions import build_residual_chart
from reportgen.plotting.charts.chart import Chart
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.plotting.charts.two_lines import build_axis_chart


def _get_least_squares_fit(fit: AxisFit) -> LinearFit:
    return fit.ols_fit


def _build_assumption_chart(analysis: Analysis[AxisFit]) -> Chart:
    return build_residual_chart(analysis.fit.ols_fit, analysis.config.confidence)


def _create_family(label: str, *, standardised: bool) -> ModelFamily[MajorAxisOptions, AxisFit]:
    return ModelFamily(
        label=label,
        options_template=None,
        fit_model=partial(fit_major_axis, standardised=standardised),
        diagnostics=(
            delegate_diagnostic(LINEARITY, _get_least_squares_fit),
            delegate_diagnostic(NORMALITY, _get_least_squares_fit),
            delegate_diagnostic(LEAST_SQUARES_EQUAL_VARIANCE, _get_least_squares_fit),
            delegate_diagnostic(INDEPENDENCE, _get_least_squares_fit),
            INFLUENCE,
        ),
        create_sensitivity=None,
        create_interpretation=AxisInterpretation,
        charts={
            **SHARED_CHARTS,
            "assumptions": _build_assumption_chart,
            "two_lines": build_axis_chart,
        },
        remedies=None,
        alternatives=frozenset(),
        likelihood_kind="density",
    )


MAJOR_AXIS: ModelFamily[MajorAxisOptions, AxisFit] = _create_family(
    "major axis", standardised=False
)
STANDARDISED_MAJOR_AXIS: ModelFamily[MajorAxisOptions, AxisFit] = _create_family(
    "standardised major axis", standardised=True
)
