"""Interpretation of a generalised least squares fit and its error structure."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.analysis import Analysis
from reportgen.interpretation.base import Interpretation
from reportgen.interpretation.line import LineInterpretation
from reportgen.interpretation.terms import TermsInterpretation
from reportgen.models.base import Coefficient, is_straight_line
from reportgen.models.gls.fit import GlsFit
from reportgen.models.hypotheses import build_coefficients
from reportgen.stats.inference import CoefficientInference, is_significant

MAX_COMPARED_COEFFICIENTS = 6
# A smaller difference in AIC is no reason to prefer either model.
MIN_AIC_GAIN = 2


@dataclass(frozen=True, eq=False)
class ErrorStructureSummary:
    """Summary of the variance functions and correlation structure of `analysis.fit`."""

    analysis: Analysis[GlsFit]

    @cached_property
    def error_sd_range(self) -> tuple[float, float]:
        """The minimum and maximum error standard deviation."""
        return float(self.analysis.fit.error_sd.min()), float(self.analysis.fit.error_sd.max())

    @cached_property
    def ols_coefficient_pairs(self) -> list[tuple[Coefficient, Coefficient]]:
        """The coefficients of the top-ranked terms, each paired with its OLS counterpart."""
        fit, ols = self.analysis.fit, self.analysis.fit.ols_solution
        confidence = self.analysis.config.confidence
        inference = CoefficientInference(
            ols.coefficients, ols.classical_covariance_factor, ols.df, confidence
        )
        terms = TermsInterpretation(self.analysis).ranked_terms
        regressors = [r for term in terms for r in term.term_test.term.regressors][
            :MAX_COMPARED_COEFFICIENTS
        ]
        pairs = zip(fit.coefficients, build_coefficients(fit.design, inference), strict=True)
        return [pair for pair in pairs if pair[0].regressor in regressors]

    @property
    def is_significant(self) -> bool:
        """Whether the error structure fits significantly better than i.i.d. errors."""
        return is_significant(self.analysis.fit.baseline.test, self.analysis.config.alpha)

    @property
    def aic_gain(self) -> float:
        return self.analysis.fit.baseline.aic - self.analysis.fit.statistics["aic"]

    @property
    def is_supported(self) -> bool:
        return self.is_significant or self.aic_gain > MIN_AIC_GAIN

    @property
    def is_superfluous(self) -> bool:
        return self.aic_gain < 0 and not self.is_significant


class GlsLineInterpretation(LineInterpretation[GlsFit]):
    template = "models/gls_line.j2"

    @cached_property
    def gls(self) -> ErrorStructureSummary:
        return ErrorStructureSummary(self.analysis)

    def get_named_values(self) -> dict[str, object]:
        return super().get_named_values() | {"spread": self.gls.error_sd_range}


class GlsTermsInterpretation(TermsInterpretation[GlsFit]):
    template = "models/gls.j2"

    @cached_property
    def gls(self) -> ErrorStructureSummary:
        return ErrorStructureSummary(self.analysis)

    def get_named_values(self) -> dict[str, object]:
        return super().get_named_values() | {"spread": self.gls.error_sd_range}


def interpret_gls(analysis: Analysis[GlsFit]) -> Interpretation[GlsFit]:
    if is_straight_line(analysis.fit.design):
        return GlsLineInterpretation(analysis)
    return GlsTermsInterpretation(analysis)
