"""The linear model."""

from reportgen.config.models.linear import LinearOptions
from reportgen.diagnostics.additivity import ADDITIVITY_BY_REFIT
from reportgen.diagnostics.boundary import BOUNDARY
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.equal_variance import LEAST_SQUARES_EQUAL_VARIANCE
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.influence import INFLUENCE
from reportgen.diagnostics.linearity import LINEARITY
from reportgen.diagnostics.normality import NORMALITY
from reportgen.families.base import ModelFamily
from reportgen.interpretation.linear import interpret_linear
from reportgen.models.linear.fit import LinearFit, fit_linear
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.residual_candidates import LINEAR_REMEDIES
from reportgen.refitting.sensitivity import create_sensitivity_analysis

LINEAR: ModelFamily[LinearOptions, LinearFit] = ModelFamily(
    label="linear",
    options_template=None,
    fit_model=fit_linear,
    diagnostics=(
        LINEARITY,
        ADDITIVITY_BY_REFIT,
        BOUNDARY,
        NORMALITY,
        LEAST_SQUARES_EQUAL_VARIANCE,
        INDEPENDENCE,
        INFLUENCE,
        COLLINEARITY,
    ),
    create_sensitivity=create_sensitivity_analysis,
    create_interpretation=interpret_linear,
    charts=SHARED_CHARTS,
    remedies=LINEAR_REMEDIES,
    alternatives=frozenset(
        {"gam", "logistic", "mixed", "negative_binomial", "nonlinear", "poisson", "rank", "tobit"}
    ),
    likelihood_kind="density",
)
