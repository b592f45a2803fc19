"""Distribution of a continuous response, by the normality of its quantile residuals."""

from reportgen.diagnostics.base import DiagnosticResult
from reportgen.diagnostics.normality import check_sample_normality
from reportgen.diagnostics.runner import Diagnostic, is_always_applicable
from reportgen.models.glm.log_link import LogLinkFit


def check_distribution(fit: LogLinkFit) -> DiagnosticResult:
    return check_sample_normality(
        fit.quantile_residuals, fit.residuals.solution.df, prefix="quantile_"
    )


DISTRIBUTION: Diagnostic[LogLinkFit] = Diagnostic(
    name="distribution", check=check_distribution, applies_to=is_always_applicable
)
