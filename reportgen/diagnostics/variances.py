"""Estimability of the variance components: a singular fit, or too few groups."""

from dataclasses import dataclass

from reportgen.diagnostics.base import DiagnosticResult
from reportgen.diagnostics.runner import Diagnostic, is_always_applicable
from reportgen.models.mixed.fit import MixedFit
from reportgen.models.mixed.variance_components import VarianceComponent

MIN_GROUP_COUNT = 5


@dataclass(frozen=True, kw_only=True)
class VariancesResult(DiagnosticResult):
    component: VarianceComponent
    """The first that is singular, or else the one with fewest groups."""


def check_variances(fit: MixedFit) -> VariancesResult:
    for component in sorted(fit.components, key=lambda c: not c.grouping.slopes):
        if component.is_singular:
            return VariancesResult(level="concern", reason="singular", component=component)
    smallest = min(fit.components, key=lambda component: component.grouping.group_count)
    if smallest.grouping.group_count < MIN_GROUP_COUNT:
        return VariancesResult(level="concern", reason="few_groups", component=smallest)
    return VariancesResult(level="ok", component=smallest)


VARIANCES: Diagnostic[MixedFit] = Diagnostic(
    name="variances", check=check_variances, applies_to=is_always_applicable
)
