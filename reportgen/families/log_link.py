"""Poisson, negative binomial and gamma regression."""

from reportgen.config.models.glm import LogLinkOptions
from reportgen.diagnostics.additivity import ADDITIVITY_BY_SCORE
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.dispersion import LOG_LINK_DISPERSION
from reportgen.diagnostics.distribution import DISTRIBUTION
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.influence import INFLUENCE
from reportgen.diagnostics.linearity import LINEARITY_BY_SCORE
from reportgen.diagnostics.runner import Diagnostic
from reportgen.diagnostics.zeros import ZEROS
from reportgen.families.base import ModelFamily
from reportgen.interpretation.log_link import LogLinkInterpretation
from reportgen.models.glm.gamma import fit_gamma
from reportgen.models.glm.log_link import LogLinkFit
from reportgen.models.glm.negative_binomial import fit_negative_binomial
from reportgen.models.glm.poisson import fit_poisson
from reportgen.plotting.charts.assumptions import build_quantile_residual_chart
from reportgen.plotting.charts.registry import SHARED_CHARTS, ChartBuilders
from reportgen.refitting.remedies.targeted_candidates import TARGETED_REMEDIES

COUNT_DIAGNOSTICS: tuple[Diagnostic[LogLinkFit], ...] = (
    LINEARITY_BY_SCORE,
    ADDITIVITY_BY_SCORE,
    LOG_LINK_DISPERSION,
    ZEROS,
    INDEPENDENCE,
    INFLUENCE,
    COLLINEARITY,
)
LOG_LINK_CHARTS: ChartBuilders[LogLinkFit] = {
    **SHARED_CHARTS,
    "assumptions": build_quantile_residual_chart,
}

POISSON: ModelFamily[LogLinkOptions, LogLinkFit] = ModelFamily(
    label="Poisson",
    options_template=None,
    fit_model=fit_poisson,
    diagnostics=COUNT_DIAGNOSTICS,
    create_sensitivity=None,
    create_interpretation=LogLinkInterpretation,
    charts=LOG_LINK_CHARTS,
    remedies=TARGETED_REMEDIES,
    alternatives=frozenset({"negative_binomial"}),
    likelihood_kind="count",
)

NEGATIVE_BINOMIAL: ModelFamily[LogLinkOptions, LogLinkFit] = ModelFamily(
    label="negative binomial",
    options_template=None,
    fit_model=fit_negative_binomial,
    diagnostics=COUNT_DIAGNOSTICS,
    create_sensitivity=None,
    create_interpretation=LogLinkInterpretation,
    charts=LOG_LINK_CHARTS,
    remedies=TARGETED_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="count",
)

GAMMA: ModelFamily[LogLinkOptions, LogLinkFit] = ModelFamily(
    label="gamma",
    options_template=None,
    fit_model=fit_gamma,
    diagnostics=(
        LINEARITY_BY_SCORE,
        ADDITIVITY_BY_SCORE,
        LOG_LINK_DISPERSION,
        DISTRIBUTION,
        INDEPENDENCE,
        INFLUENCE,
        COLLINEARITY,
    ),
    create_sensitivity=None,
    create_interpretation=LogLinkInterpretation,
    charts=LOG_LINK_CHARTS,
    remedies=TARGETED_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="density",
)
