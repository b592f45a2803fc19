"""Ordinal regression with proportional odds."""

from reportgen.config.models.glm import OrdinalOptions
from reportgen.diagnostics.additivity import ADDITIVITY_BY_SCORE
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.cooks_distance import INFLUENCE_BY_COOKS_DISTANCE
from reportgen.diagnostics.events import EVENTS
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.linearity import LINEARITY_BY_SCORE
from reportgen.diagnostics.proportional_odds import PROPORTIONAL_ODDS
from reportgen.families.base import ModelFamily
from reportgen.interpretation.ordinal import OrdinalInterpretation
from reportgen.models.ordinal.fit import OrdinalFit, fit_ordinal
from reportgen.plotting.charts.calibration import build_ordinal_calibration_chart
from reportgen.plotting.charts.categories import build_category_chart
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.targeted_candidates import TARGETED_REMEDIES

ORDINAL: ModelFamily[OrdinalOptions, OrdinalFit] = ModelFamily(
    label="ordinal",
    options_template=None,
    fit_model=fit_ordinal,
    diagnostics=(
        LINEARITY_BY_SCORE,
        ADDITIVITY_BY_SCORE,
        PROPORTIONAL_ODDS,
        EVENTS,
        INDEPENDENCE,
        INFLUENCE_BY_COOKS_DISTANCE,
        COLLINEARITY,
    ),
    create_sensitivity=None,
    create_interpretation=OrdinalInterpretation,
    charts={
        **SHARED_CHARTS,
        "assumptions": build_ordinal_calibration_chart,
        "calibration": build_ordinal_calibration_chart,
        "categories": build_category_chart,
    },
    remedies=TARGETED_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="class",
)
