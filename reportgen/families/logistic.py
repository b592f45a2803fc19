"""Logistic regression."""

from reportgen.config.models.glm import LogisticOptions
from reportgen.diagnostics.additivity import ADDITIVITY_BY_SCORE
from reportgen.diagnostics.calibration import CALIBRATION
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.dispersion import DISPERSION
from reportgen.diagnostics.events import LOGISTIC_EVENTS
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.influence import INFLUENCE
from reportgen.diagnostics.linearity import LINEARITY_BY_SCORE
from reportgen.families.base import ModelFamily
from reportgen.interpretation.logistic import LogisticInterpretation
from reportgen.models.glm.logistic import LogisticFit, fit_logistic
from reportgen.plotting.charts.calibration import build_logistic_calibration_chart
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.targeted_candidates import TARGETED_REMEDIES

LOGISTIC: ModelFamily[LogisticOptions, LogisticFit] = ModelFamily(
    label="logistic",
    options_template=None,
    fit_model=fit_logistic,
    diagnostics=(
        LINEARITY_BY_SCORE,
        ADDITIVITY_BY_SCORE,
        DISPERSION,
        CALIBRATION,
        LOGISTIC_EVENTS,
        INDEPENDENCE,
        INFLUENCE,
        COLLINEARITY,
    ),
    create_sensitivity=None,
    create_interpretation=LogisticInterpretation,
    charts={
        **SHARED_CHARTS,
        "assumptions": build_logistic_calibration_chart,
        "calibration": build_logistic_calibration_chart,
    },
    remedies=TARGETED_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="class",
)
