"""Interpretation of a log-link model of counts or positive continuous values."""

from reportgen.interpretation.terms import TermsInterpretation
from reportgen.models.glm.log_link import LogLinkFit


class LogLinkInterpretation(TermsInterpretation[LogLinkFit]):
    template = "models/log_link.j2"

    @property
    def model_name(self) -> str:
        return self.fit.distribution_name

    @property
    def coefficient_of_variation(self) -> float:
        """A gamma model's coefficient of variation."""
        return float(self.fit.statistics["dispersion"] ** 0.5)
