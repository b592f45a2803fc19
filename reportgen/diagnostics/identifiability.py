"""Identifiability of a curve's parameters: profile intervals against Wald intervals."""

from dataclasses import dataclass

import numpy as np

from reportgen.diagnostics.base import DiagnosticLevel, DiagnosticResult
from reportgen.diagnostics.runner import Diagnostic, is_always_applicable
from reportgen.models.base import Coefficient
from reportgen.models.nonlinear.fit import CurveFit
from reportgen.models.nonlinear.profiles import ProfileInterval, compute_profile_interval

# How far a profile limit lies from Wald's, in half-widths of that interval.
CONCERN_THRESHOLD, VIOLATION_THRESHOLD = 0.5, 3


@dataclass(frozen=True, kw_only=True)
class IdentifiabilityResult(DiagnosticResult):
    profiles: list[tuple[Coefficient, ProfileInterval]]

    @property
    def discrepant_profiles(self) -> list[tuple[Coefficient, ProfileInterval]]:
        discrepant = [
            pair for pair in self.profiles if pair[1].wald_discrepancy > CONCERN_THRESHOLD
        ]
        return sorted(discrepant, key=lambda pair: -pair[1].wald_discrepancy)

    def get_extra_results(self) -> dict[str, dict[str, object]]:
        return {"profiles": {c.key: {"low": p.low, "high": p.high} for c, p in self.profiles}}


def check_identifiability(fit: CurveFit) -> DiagnosticResult:
    residuals, confidence = fit.residuals, fit.inference.confidence
    standard_errors = np.linalg.norm(
        residuals.solution.classical_covariance_factor, axis=1
    ).tolist()
    positive = fit.curve.positive_parameters if fit.curve else ()
    profiles = [
        (
            c,
            compute_profile_interval(
                residuals.problem,
                residuals.parameter_values,
                c.key,
                se,
                confidence,
                c.key in positive,
            ),
        )
        for c, se in zip(fit.coefficients, standard_errors, strict=True)
        if c.interpreted
    ]
    max_discrepancy = max(interval.wald_discrepancy for _, interval in profiles)
    level: DiagnosticLevel = (
        "violated"
        if max_discrepancy > VIOLATION_THRESHOLD
        else "concern"
        if max_discrepancy > CONCERN_THRESHOLD
        else "ok"
    )
    return IdentifiabilityResult(level=level, profiles=profiles)


IDENTIFIABILITY: Diagnostic[CurveFit] = Diagnostic(
    name="identifiability", check=check_identifiability, applies_to=is_always_applicable
)
