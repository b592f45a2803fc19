"""Interpretation of a Tobit regression."""

from reportgen.interpretation.terms import TermsInterpretation
from reportgen.models.tobit import TobitFit


class TobitInterpretation(TermsInterpretation[TobitFit]):
    template = "models/tobit.j2"

    @property
    def kind(self) -> str:
        return "tobit"
