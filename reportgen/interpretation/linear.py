"""Interpretation of a least-squares fit: as two groups, one straight line or a set of terms."""

from reportgen.analysis import Analysis
from reportgen.interpretation.base import Interpretation
from reportgen.models.base import is_straight_line
from reportgen.models.linear.fit import LinearFit
lazy from reportgen.interpretation.line import LineInterpretation
lazy from reportgen.interpretation.terms import TermsInterpretation
lazy from reportgen.interpretation.two_groups import TwoGroupsInterpretation


def interpret_linear(analysis: Analysis[LinearFit]) -> Interpretation[LinearFit]:
    if analysis.two_groups:
        return TwoGroupsInterpretation(analysis)
    if is_straight_line(analysis.fit.design):
        return LineInterpretation(analysis)
    return TermsInterpretation(analysis)
