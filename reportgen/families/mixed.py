"""The linear mixed model, and the generalised models with `group`."""

from copy import replace

from reportgen.config.models.glm import LogisticOptions, LogLinkOptions
from reportgen.config.models.mixed import MixedOptions
from reportgen.diagnostics.additivity import ADDITIVITY_BY_SCORE
from reportgen.diagnostics.collinearity import COLLINEARITY
from reportgen.diagnostics.conditional_distribution import (
    CONDITIONAL_DISPERSION,
    CONDITIONAL_ZEROS,
    MIXED_EVENTS,
)
from reportgen.diagnostics.equal_variance import EQUAL_VARIANCE
from reportgen.diagnostics.group_influence import GROUP_INFLUENCE
from reportgen.diagnostics.independence import INDEPENDENCE
from reportgen.diagnostics.linearity import LINEARITY_BY_SCORE
from reportgen.diagnostics.normality import NORMALITY
from reportgen.diagnostics.random_effects import RANDOM_EFFECTS
from reportgen.diagnostics.random_slopes import RANDOM_SLOPES
from reportgen.diagnostics.runner import Diagnostic
from reportgen.diagnostics.variances import VARIANCES
from reportgen.families.base import ModelFamily
from reportgen.interpretation.mixed import (
    CountMixedInterpretation,
    LinearMixedInterpretation,
    LogisticMixedInterpretation,
)
from reportgen.models.mixed.fit import MixedFit
from reportgen.models.mixed.generalised import (
    CountMixedFit,
    LogisticMixedFit,
    fit_mixed_logistic,
    fit_mixed_negative_binomial,
    fit_mixed_poisson,
)
from reportgen.models.mixed.linear import LinearMixedFit, fit_mixed
from reportgen.plotting.charts.group_lines import build_mixed_fit_chart
from reportgen.plotting.charts.random_effects import (
    build_conditional_residual_chart,
    build_random_effect_chart,
)
from reportgen.plotting.charts.registry import SHARED_CHARTS, ChartBuilders
from reportgen.refitting.remedies.mixed_candidates import MIXED_REMEDIES

MEAN_DIAGNOSTICS: tuple[Diagnostic[MixedFit], ...] = (LINEARITY_BY_SCORE, ADDITIVITY_BY_SCORE)
GROUP_DIAGNOSTICS: tuple[Diagnostic[MixedFit], ...] = (
    RANDOM_SLOPES,
    RANDOM_EFFECTS,
    VARIANCES,
    INDEPENDENCE,
    GROUP_INFLUENCE,
    COLLINEARITY,
)
MIXED_CHARTS: ChartBuilders[MixedFit] = {
    **SHARED_CHARTS,
    "fit": build_mixed_fit_chart,
    "random_effects": build_random_effect_chart,
}

MIXED: ModelFamily[MixedOptions, LinearMixedFit] = ModelFamily(
    label="mixed",
    options_template=None,
    fit_model=fit_mixed,
    diagnostics=(*MEAN_DIAGNOSTICS, NORMALITY, EQUAL_VARIANCE, *GROUP_DIAGNOSTICS),
    create_sensitivity=None,
    create_interpretation=LinearMixedInterpretation,
    charts=MIXED_CHARTS,
    remedies=MIXED_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="density",
)

MIXED_LOGISTIC: ModelFamily[LogisticOptions, LogisticMixedFit] = ModelFamily(
    label="mixed logistic",
    options_template=None,
    fit_model=fit_mixed_logistic,
    diagnostics=(*MEAN_DIAGNOSTICS, CONDITIONAL_DISPERSION, MIXED_EVENTS, *GROUP_DIAGNOSTICS),
    create_sensitivity=None,
    create_interpretation=LogisticMixedInterpretation,
    charts={**MIXED_CHARTS, "assumptions": build_conditional_residual_chart},
    remedies=MIXED_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="class",
)

MIXED_POISSON: ModelFamily[LogLinkOptions, CountMixedFit] = ModelFamily(
    label="mixed Poisson",
    options_template=None,
    fit_model=fit_mixed_poisson,
    diagnostics=(*MEAN_DIAGNOSTICS, CONDITIONAL_DISPERSION, CONDITIONAL_ZEROS, *GROUP_DIAGNOSTICS),
    create_sensitivity=None,
    create_interpretation=CountMixedInterpretation,
    charts={**MIXED_CHARTS, "assumptions": build_conditional_residual_chart},
    remedies=MIXED_REMEDIES,
    alternatives=frozenset({"negative_binomial"}),
    likelihood_kind="count",
)

MIXED_NEGATIVE_BINOMIAL = replace(
    MIXED_POISSON,
    label="mixed negative binomial",
    fit_model=fit_mixed_negative_binomial,
    alternatives=frozenset(),
)
