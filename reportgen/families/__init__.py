"""The registry of model families. Any layer may import it, since each record loads on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reportgen.config.models.base import ModelOptions
from reportgen.config.models.gam import GamOptions
from reportgen.config.models.glm import LogisticOptions, LogLinkOptions, OrdinalOptions
from reportgen.config.models.gls import GlsOptions
from reportgen.config.models.group_tests import ContingencyOptions, RankOptions
from reportgen.config.models.linear import CorrelationOptions, LinearOptions
from reportgen.config.models.lines import (
    HuberOptions,
    LtsOptions,
    MajorAxisOptions,
    SiegelOptions,
    TheilSenOptions,
)
from reportgen.config.models.means import OneSampleOptions, RepeatedMeasuresOptions
from reportgen.config.models.mediation import MediationOptions
from reportgen.config.models.mixed import MixedOptions
from reportgen.config.models.nonlinear import NonlinearOptions
from reportgen.config.models.tobit import TobitOptions
lazy from reportgen.config.schema import ReportConfig
lazy from reportgen.data.sample import Sample
lazy from reportgen.diagnostics.runner import DiagnosticResults, run_diagnostics
lazy from reportgen.families.base import ModelFamily
lazy from reportgen.families.correlation import CORRELATION
lazy from reportgen.families.gam import GAM
lazy from reportgen.families.gls import GLS
lazy from reportgen.families.group_tests import CONTINGENCY, RANK
lazy from reportgen.families.linear import LINEAR
lazy from reportgen.families.log_link import GAMMA, NEGATIVE_BINOMIAL, POISSON
lazy from reportgen.families.logistic import LOGISTIC
lazy from reportgen.families.major_axis import MAJOR_AXIS, STANDARDISED_MAJOR_AXIS
lazy from reportgen.families.means import ONE_SAMPLE, REPEATED_MEASURES
lazy from reportgen.families.mediation import MEDIATION
lazy from reportgen.families.mixed import (
    MIXED,
    MIXED_LOGISTIC,
    MIXED_NEGATIVE_BINOMIAL,
    MIXED_POISSON,
)
lazy from reportgen.families.nonlinear import NONLINEAR
lazy from reportgen.families.ordinal import ORDINAL
lazy from reportgen.families.robust import HUBER, LTS, SIEGEL, THEIL_SEN
lazy from reportgen.families.tobit import TOBIT
lazy from reportgen.models.base import ModelFit

type AnyFamily = ModelFamily[Any, Any]


@dataclass(frozen=True)
class FamilyEntry:
    """A family's options, which every config needs, and a loader for the rest of it."""

    options_class: type[ModelOptions]
    load: Callable[[], AnyFamily]
    load_mixed: Callable[[], AnyFamily] | None = None
    """The loader of the record that replaces it when its options have `group_columns`."""


FAMILIES = frozendict(
    gam=FamilyEntry(GamOptions, lambda: GAM),
    logistic=FamilyEntry(LogisticOptions, lambda: LOGISTIC, lambda: MIXED_LOGISTIC),
    poisson=FamilyEntry(LogLinkOptions, lambda: POISSON, lambda: MIXED_POISSON),
    negative_binomial=FamilyEntry(
        LogLinkOptions, lambda: NEGATIVE_BINOMIAL, lambda: MIXED_NEGATIVE_BINOMIAL
    ),
    gamma=FamilyEntry(LogLinkOptions, lambda: GAMMA),
    ordinal=FamilyEntry(OrdinalOptions, lambda: ORDINAL),
    gls=FamilyEntry(GlsOptions, lambda: GLS),
    linear=FamilyEntry(LinearOptions, lambda: LINEAR),
    one_sample=FamilyEntry(OneSampleOptions, lambda: ONE_SAMPLE),
    repeated_measures=FamilyEntry(RepeatedMeasuresOptions, lambda: REPEATED_MEASURES),
    correlation=FamilyEntry(CorrelationOptions, lambda: CORRELATION),
    rank=FamilyEntry(RankOptions, lambda: RANK),
    contingency=FamilyEntry(ContingencyOptions, lambda: CONTINGENCY),
    theil_sen=FamilyEntry(TheilSenOptions, lambda: THEIL_SEN),
    siegel=FamilyEntry(SiegelOptions, lambda: SIEGEL),
    lts=FamilyEntry(LtsOptions, lambda: LTS),
    huber=FamilyEntry(HuberOptions, lambda: HUBER),
    major_axis=FamilyEntry(MajorAxisOptions, lambda: MAJOR_AXIS),
    standardised_major_axis=FamilyEntry(MajorAxisOptions, lambda: STANDARDISED_MAJOR_AXIS),
    mixed=FamilyEntry(MixedOptions, lambda: MIXED),
    nonlinear=FamilyEntry(NonlinearOptions, lambda: NONLINEAR),
    mediation=FamilyEntry(MediationOptions, lambda: MEDIATION),
    tobit=FamilyEntry(TobitOptions, lambda: TOBIT),
)


def get_family(config: ReportConfig) -> AnyFamily:
    """Return the family that the `model` key of `config` names."""
    entry = FAMILIES[config.model.type]
    return entry.load_mixed() if entry.load_mixed and config.model.group_columns else entry.load()


def fit_model(sample: Sample, config: ReportConfig) -> ModelFit:
    """Fit the model that `config` specifies to `sample`."""
    fit: ModelFit = get_family(config).fit_model(sample, config, config.model)
    return fit


def diagnose_fit(fit: ModelFit, config: ReportConfig) -> DiagnosticResults:
    """Run every applicable diagnostic on `fit`, which was fitted under `config`."""
    return run_diagnostics(get_family(config).diagnostics, fit)
