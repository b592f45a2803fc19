"""Tobit regression."""

from reportgen.config.models.tobit import TobitOptions
from reportgen.diagnostics.additivity import ADDITIVITY_BY_SCORE
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.cooks_distance import INFLUENCE_BY_COOKS_DISTANCE
from reportgen.diagnostics.equal_variance import EQUAL_VARIANCE
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.linearity import LINEARITY_BY_SCORE
from reportgen.diagnostics.normality import NORMALITY
from reportgen.families.base import ModelFamily
from reportgen.interpretation.tobit import TobitInterpretation
from reportgen.models.tobit import TobitFit, fit_tobit
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.targeted_candidates import TARGETED_REMEDIES

TOBIT: ModelFamily[TobitOptions, TobitFit] = ModelFamily(
    label="Tobit",
    options_template=None,
    fit_model=fit_tobit,
    diagnostics=(
        LINEARITY_BY_SCORE,
        ADDITIVITY_BY_SCORE,
        NORMALITY,
        EQUAL_VARIANCE,
        INDEPENDENCE,
        INFLUENCE_BY_COOKS_DISTANCE,
        COLLINEARITY,
    ),
    create_sensitivity=None,
    create_interpretation=TobitInterpretation,
    charts=SHARED_CHARTS,
    remedies=TARGETED_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="censored",
)
