"""Mediation."""

from reportgen.config.models.mediation import MediationOptions
from reportgen.families.base import ModelFamily
from reportgen.families.linear import LINEAR
from reportgen.interpretation.mediation import MediationInterpretation
from reportgen.models.mediation import MediationFit, fit_mediation
from reportgen.plotting.charts.mediation import build_path_chart
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.residual_candidates import TRANSFORM_REMEDIES

MEDIATION: ModelFamily[MediationOptions, MediationFit] = ModelFamily(
    label="mediation",
    options_template=None,
    fit_model=fit_mediation,
    diagnostics=LINEAR.diagnostics,
    create_sensitivity=None,
    create_interpretation=MediationInterpretation,
    charts={**SHARED_CHARTS, "paths": build_path_chart},
    remedies=TRANSFORM_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="density",
)
