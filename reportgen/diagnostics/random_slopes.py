"""Omitted random slopes: F tests of whether a fixed slope varies between groups."""

from dataclasses import dataclass

from reportgen.diagnostics.added_terms import evaluate_with_bonferroni
from reportgen.diagnostics.base import DiagnosticResult, TestEvidence
from reportgen.diagnostics.runner import Diagnostic
from reportgen.models.mixed.fit import MixedFit
from reportgen.models.mixed.slope_tests import find_slope_candidates
from reportgen.models.mixed.structure import Grouping

# Effect size: the square root of F, about the factor by which the slope's SE is understated.
CONCERN_THRESHOLD, VIOLATION_THRESHOLD = 1.15, 1.5


@dataclass(frozen=True, kw_only=True)
class GroupEvidence(TestEvidence):
    """Evidence about one grouping of a mixed model."""

    grouping: Grouping


def check_random_slopes(fit: MixedFit) -> DiagnosticResult:
    if not fit.slope_tests:
        return DiagnosticResult.not_assessed("few_per_group")
    evidence_list: list[TestEvidence] = [
        GroupEvidence(
            "group_slopes",
            entry.test,
            entry.variance_ratio**0.5,
            CONCERN_THRESHOLD,
            VIOLATION_THRESHOLD,
            term=entry.term,
            grouping=entry.grouping,
        )
        for entry in fit.slope_tests
    ]
    return evaluate_with_bonferroni(evidence_list, fit.regression.residual_df)


def _has_common_slopes(fit: MixedFit) -> bool:
    return any(find_slope_candidates(grouping, fit.design) for grouping in fit.structure.groupings)


RANDOM_SLOPES: Diagnostic[MixedFit] = Diagnostic(
    name="random_slopes", check=check_random_slopes, applies_to=_has_common_slopes
)
