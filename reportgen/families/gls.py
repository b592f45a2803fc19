"""Generalised least squares."""

from reportgen.config.models.gls import GlsOptions
from reportgen.diagnostics.additivity import ADDITIVITY_BY_SCORE
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.equal_variance import EQUAL_VARIANCE
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.influence import WEIGHTED_INFLUENCE
from reportgen.diagnostics.linearity import LINEARITY_BY_SCORE
from reportgen.diagnostics.normality import NORMALITY
from reportgen.diagnostics.runner import delegate_diagnostic
from reportgen.families.base import ModelFamily
from reportgen.interpretation.gls import interpret_gls
from reportgen.models.gls.fit import GlsFit, fit_gls
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.residual_candidates import LINEAR_REMEDIES

GLS: ModelFamily[GlsOptions, GlsFit] = ModelFamily(
    label="generalised least squares",
    options_template="options/gls.j2",
    fit_model=fit_gls,
    diagnostics=(
        LINEARITY_BY_SCORE,
        ADDITIVITY_BY_SCORE,
        NORMALITY,
        EQUAL_VARIANCE,
        INDEPENDENCE,
        delegate_diagnostic(WEIGHTED_INFLUENCE, lambda fit: fit.influence_fit),
        COLLINEARITY,
    ),
    create_sensitivity=None,
    create_interpretation=interpret_gls,
    charts=SHARED_CHARTS,
    remedies=LINEAR_REMEDIES,
    alternatives=frozenset({"gam"}),
    likelihood_kind="density",
)
