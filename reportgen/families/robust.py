"""Theil–Sen, Siegel, Huber and least trimmed squares regression."""

from collections.abc import Callable

from reportgen.analysis import Analysis
from reportgen.config.models.base import ModelOptions
from reportgen.config.models.lines import HuberOptions, LtsOptions, SiegelOptions, TheilSenOptions
from reportgen.config.schema import ReportConfig
from reportgen.data.sample import Sample
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.equal_variance import LEAST_SQUARES_EQUAL_VARIANCE
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.linearity import LINEARITY
from reportgen.diagnostics.resistance import RESISTANCE
from reportgen.diagnostics.runner import Diagnostic, delegate_diagnostic, restrict_diagnostic
from reportgen.families.base import ModelFamily
from reportgen.interpretation.robust import interpret_robust
from reportgen.models.linear.fit import LinearFit
from reportgen.models.robust.fit import RobustFit
from reportgen.models.robust.huber import fit_huber
from reportgen.models.robust.lts import fit_lts
from reportgen.models.robust.siegel import fit_siegel
from reportgen.models.robust.theil_sen import fit_theil_sen
from reportgen.plotting.charts.assumptions import build_residual_chart
from reportgen.plotting.charts.chart import Chart
from reportgen.plotting.charts.outliers import build_outlier_chart
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.plotting.charts.two_lines import build_robust_line_chart


def _get_inlier_fit(fit: RobustFit) -> LinearFit:
    return fit.inlier_fit


def _has_scale(fit: RobustFit) -> bool:
    """Whether the residuals vary at all, without which nothing can be checked."""
    return bool(fit.scale)


def _build_assumption_chart(analysis: Analysis[RobustFit]) -> Chart:
    return build_residual_chart(analysis.fit.inlier_fit, analysis.config.confidence)


def _create_family[OptionsT: ModelOptions](
    label: str, fit_model: Callable[[Sample, ReportConfig, OptionsT], RobustFit]
) -> ModelFamily[OptionsT, RobustFit]:
    diagnostics: tuple[Diagnostic[RobustFit], ...] = (
        delegate_diagnostic(LINEARITY, _get_inlier_fit),
        delegate_diagnostic(LEAST_SQUARES_EQUAL_VARIANCE, _get_inlier_fit),
        delegate_diagnostic(INDEPENDENCE, _get_inlier_fit),
        RESISTANCE,
        COLLINEARITY,
    )
    return ModelFamily(
        label=label,
        options_template=None,
        fit_model=fit_model,
        diagnostics=tuple(
            restrict_diagnostic(diagnostic, _has_scale) for diagnostic in diagnostics
        ),
        create_sensitivity=None,
        create_interpretation=interpret_robust,
        charts={
            **SHARED_CHARTS,
            "assumptions": _build_assumption_chart,
            "outliers": build_outlier_chart,
            "two_lines": build_robust_line_chart,
        },
        remedies=None,
        alternatives=frozenset(),
        likelihood_kind="density",
    )


THEIL_SEN: ModelFamily[TheilSenOptions, RobustFit] = _create_family("Theil–Sen", fit_theil_sen)
SIEGEL: ModelFamily[SiegelOptions, RobustFit] = _create_family("Siegel", fit_siegel)
HUBER: ModelFamily[HuberOptions, RobustFit] = _create_family("Huber", fit_huber)
LTS: ModelFamily[LtsOptions, RobustFit] = _create_family("least trimmed squares", fit_lts)
