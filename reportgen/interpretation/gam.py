"""Interpretation of a generalised additive model."""

from functools import cached_property

from reportgen.diagnostics.cooks_distance import CooksDistanceResult
from reportgen.interpretation.terms import TermsInterpretation
from reportgen.models.base import ModelFit, SupportsContrasts
from reportgen.models.gam.fit import GamFit
from reportgen.models.predictions import Prediction, compute_prediction
from reportgen.stats.design import Term
from reportgen.stats.inference import is_significant

# A smooth with fewer effective degrees of freedom is practically a straight line.
MIN_CURVED_EDF = 1.1


class GamInterpretation(TermsInterpretation[GamFit]):
    template = "models/additive.j2"

    @cached_property
    def flagged_row_predictions(self) -> list[Prediction]:
        """The predictions at the most influential row, from the fits with and without it."""
        fit, result = self.analysis.fit, self.analysis.diagnostics["influence"]
        assert isinstance(result, CooksDistanceResult) and result.refit  # noqa: PT018
        point = {x.name: float(x.raw[result.flagged_row.position]) for x in fit.sample.predictors}
        return [compute_prediction(model, point) for model in (fit, result.refit)]

    def is_straight(self, term: Term) -> bool:
        return self.fit.smooths[term].edf < MIN_CURVED_EDF

    def _list_conclusions(self, fit: ModelFit) -> list[int]:
        """Return only the significance of each highest-order term, because a smooth has no sign."""
        assert isinstance(fit, SupportsContrasts)
        term_tests = (
            tested for tested in fit.terms if tested.term in fit.design.highest_order_terms
        )
        return [is_significant(tested.test, self.analysis.config.alpha) for tested in term_tests]
