"""The additive model."""

from reportgen.config.models.gam import GamOptions
from reportgen.diagnostics.additivity import ADDITIVITY_BY_SCORE
from reportgen.diagnostics.basis_size import BASIS_SIZE
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.cooks_distance import INFLUENCE_BY_COOKS_DISTANCE
from reportgen.diagnostics.equal_variance import EQUAL_VARIANCE
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.linearity import LINEARITY_BY_SCORE
from reportgen.diagnostics.normality import NORMALITY
from reportgen.diagnostics.runner import restrict_diagnostic
from reportgen.families.base import ModelFamily
from reportgen.interpretation.gam import GamInterpretation
from reportgen.models.gam.fit import GamFit, fit_gam
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.targeted_candidates import TARGETED_REMEDIES


def _has_unsmoothed_predictors(fit: GamFit) -> bool:
    return len(fit.sample.numeric_predictors) > len(fit.smooths)


GAM: ModelFamily[GamOptions, GamFit] = ModelFamily(
    label="additive",
    options_template=None,
    fit_model=fit_gam,
    diagnostics=(
        restrict_diagnostic(LINEARITY_BY_SCORE, _has_unsmoothed_predictors),
        ADDITIVITY_BY_SCORE,
        BASIS_SIZE,
        NORMALITY,
        EQUAL_VARIANCE,
        INDEPENDENCE,
        INFLUENCE_BY_COOKS_DISTANCE,
        COLLINEARITY,
    ),
    create_sensitivity=None,
    create_interpretation=GamInterpretation,
    charts=SHARED_CHARTS,
    remedies=TARGETED_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="density",
)
