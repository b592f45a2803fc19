"""Nonlinear curves."""

from reportgen.config.models.nonlinear import NonlinearOptions
from reportgen.diagnostics.equal_variance import EQUAL_VARIANCE
from reportgen.diagnostics.identifiability import IDENTIFIABILITY
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.influence import WEIGHTED_INFLUENCE
from reportgen.diagnostics.linearity import LINEARITY
from reportgen.diagnostics.normality import NORMALITY
from reportgen.diagnostics.runner import delegate_diagnostic
from reportgen.families.base import ModelFamily
from reportgen.interpretation.nonlinear import CurveInterpretation
from reportgen.models.nonlinear.fit import CurveFit, fit_nonlinear
from reportgen.plotting.charts.nonlinear import build_curve_chart
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.residual_candidates import CURVE_REMEDIES

NONLINEAR: ModelFamily[NonlinearOptions, CurveFit] = ModelFamily(
    label="nonlinear",
    options_template="options/nonlinear.j2",
    fit_model=fit_nonlinear,
    diagnostics=(
        delegate_diagnostic(LINEARITY, lambda fit: fit.shape_fit),
        NORMALITY,
        EQUAL_VARIANCE,
        INDEPENDENCE,
        WEIGHTED_INFLUENCE,
        IDENTIFIABILITY,
    ),
    create_sensitivity=None,
    create_interpretation=CurveInterpretation,
    charts={
        **SHARED_CHARTS,
        "curve": build_curve_chart,
    },
    remedies=CURVE_REMEDIES,
    alternatives=frozenset({"nonlinear"}),
    likelihood_kind="density",
)
