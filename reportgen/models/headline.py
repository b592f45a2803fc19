"""`HeadlineEstimate`: a result that can represent a report in the index of a batch."""

from dataclasses import dataclass

from reportgen.data.factors import Variable
from reportgen.stats.inference import Estimate, HypothesisTest


@dataclass(frozen=True, kw_only=True)
class HeadlineEstimate:
    """A result other than a coefficient or a term, which the index finds by itself.

    The index describes it as "`label`: response `preposition` `predictors`".
    """

    key: str
    """Its name in summary.csv, and for the `headline` key of a config."""
    label: str
    """What it estimates or tests, such as "Mean difference" or "Kruskal–Wallis test"."""
    value: Estimate | HypothesisTest
    predictors: tuple[Variable, ...] = ()
    preposition: str = "by"
    contrast: tuple[str, str] | None = None
    """The level and the reference level that it compares, of the first of `predictors`."""
    null_value: float | None = 0
    """The value that its p-value tests, at which a forest plot has its reference line."""
    is_unitless: bool = False
    """Whether it is comparable across responses and independent of other predictors."""
    n: int | None = None
    """The sample size, if it is not the number of rows used."""
