"""The one-sample t test and repeated measures."""

from reportgen.config.models.means import OneSampleOptions, RepeatedMeasuresOptions
from reportgen.diagnostics.subject_checks import (
    GROUP_VARIANCES,
    OUTLIERS,
    SPHERICITY,
    STRATUM_NORMALITY,
)
from reportgen.families.base import ModelFamily
from reportgen.interpretation.means import OneSampleInterpretation, interpret_repeated_measures
from reportgen.models.means.one_sample import OneSampleFit, fit_one_sample
from reportgen.models.means.repeated_measures import RepeatedMeasuresFit, fit_repeated_measures
from reportgen.plotting.charts.means import (
    build_one_sample_chart,
    build_profile_chart,
    build_stratum_chart,
)
from reportgen.plotting.charts.registry import SHARED_CHARTS
from reportgen.refitting.remedies.means_candidates import MEANS_REMEDIES

ONE_SAMPLE: ModelFamily[OneSampleOptions, OneSampleFit] = ModelFamily(
    label="one-sample",
    options_template=None,
    fit_model=fit_one_sample,
    diagnostics=(STRATUM_NORMALITY, OUTLIERS),
    create_sensitivity=None,
    create_interpretation=OneSampleInterpretation,
    charts={"fit": build_one_sample_chart, "assumptions": build_stratum_chart},
    remedies=MEANS_REMEDIES,
    alternatives=frozenset(),
    likelihood_kind="density",
)
REPEATED_MEASURES: ModelFamily[RepeatedMeasuresOptions, RepeatedMeasuresFit] = ModelFamily(
    label="repeated-measures",
    options_template=None,
    fit_model=fit_repeated_measures,
    diagnostics=(STRATUM_NORMALITY, SPHERICITY, GROUP_VARIANCES, OUTLIERS),
    create_sensitivity=None,
    create_interpretation=interpret_repeated_measures,
    charts={**SHARED_CHARTS, "fit": build_profile_chart, "assumptions": build_stratum_chart},
    remedies=MEANS_REMEDIES,
    alternatives=frozenset({"mixed", "rank"}),
    likelihood_kind="density",
)
