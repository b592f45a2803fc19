"""Interpretation of a nonlinear least squares fit."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.data.transforms import TRANSFORMS
from reportgen.data.variables import NumericVariable
from reportgen.interpretation.base import Interpretation
from reportgen.interpretation.claims import ClaimKind, Violation
from reportgen.interpretation.effects import Effect, compute_effect
from reportgen.interpretation.formula import Symbol, iter_symbols
from reportgen.interpretation.term_effects import back_transform_estimate
from reportgen.models.nonlinear.fit import CurveFit
from reportgen.models.predictions import Prediction, compute_prediction
from reportgen.plotting.charts.nonlinear import has_log_dose_axis
from reportgen.stats.curve_shapes import build_slope_grid
from reportgen.stats.inference import Estimate, HypothesisTest, compute_f_test, is_significant
from reportgen.stats.least_squares import solve_least_squares

# An asymptote counts as reached if the fitted values cover this fraction of the distance to it.
MIN_ASYMPTOTE_COVERAGE = 0.9
# A difference in AIC below this is no reason to prefer either model.
MIN_AIC_DIFFERENCE = 2


class CurveInterpretation(Interpretation[CurveFit]):
    template = "models/curve.j2"

    @property
    def predictor(self) -> NumericVariable:
        return self.fit.sample.numeric_predictors[0]

    @property
    def formula(self) -> list[Symbol]:
        return list(iter_symbols(self.fit.residuals.problem.tree))

    @cached_property
    def parameters(self) -> dict[str, Estimate]:
        return {coefficient.key: coefficient.value for coefficient in self.fit.coefficients}

    def back_transform_parameter(self, name: str, variable: NumericVariable) -> Estimate | None:
        """Return parameter `name` in the original units of `variable`, or None if undefined."""
        value = self.parameters[name]
        with np.errstate(all="ignore"):
            decoded = back_transform_estimate(value, variable)
            round_trips = np.isclose(
                variable.encode(np.array([decoded.estimate]))[0], value.estimate
            )
        is_finite = np.isfinite([decoded.estimate, decoded.se or 0]).all()
        return (
            decoded
            if round_trips and is_finite and (decoded.high is None) == (value.high is None)
            else None
        )

    def _refine_violation(self, violation: Violation) -> Violation:
        if violation in ("none", "influence") and not self.has_trend:
            return "no_trend"
        if violation == "none" and "identifiability" in self.select_diagnostics("violated"):
            return "identifiability"
        return violation

    def _decide_influence_claim(self) -> ClaimKind:
        """Return "qualified": curve parameters have no conclusions for a refit to overturn."""
        return "qualified"

    def get_named_values(self) -> dict[str, object]:
        return {
            "against_constant": self.constant_model_test,
            "gain_on_line": self.aic_gain_over_line,
            "halving": self.halving_interval,
            "proportional": self.proportional_effect,
            "unreached": self.unreached_asymptotes,
            "typical": self.typical_prediction,
            "ends": () if self.fit.sample.predictors[1:] else self.endpoint_predictions,
        }

    @property
    def can_predict(self) -> bool:
        return self.primary_violation in ("none", "no_trend", "identifiability")

    @cached_property
    def constant_model_test(self) -> HypothesisTest | None:
        """The F test against a constant, which every named curve nests. None for a custom curve."""
        solution, y = self.fit.residuals.solution, self.response.values
        if not self.fit.curve or solution.is_perfect_fit:
            return None
        df, ss = len(self.parameters) - 1, len(y) * y.var() - solution.sse
        return compute_f_test(ss / df / (solution.sse / solution.df), df, solution.df)

    @cached_property
    def has_trend(self) -> bool:
        """Whether the curve fits significantly better than a constant.

        Under HC3 errors a Wald test must agree: heteroscedasticity invalidates the F test.
        """
        alpha, residuals = self.analysis.config.alpha, self.fit.residuals
        if not self.fit.curve:
            return (
                self._compute_aic_gain(len(residuals.raw) * float(self.response.values.var()), 1)
                > MIN_AIC_DIFFERENCE
            )
        if self.fit.errors.is_sandwich:
            extreme_rows = [self.predictor.values.argmin(), self.predictor.values.argmax()]
            contrast = np.diff(
                residuals.problem.evaluate_with_jacobian(residuals.parameter_values)[1][
                    extreme_rows
                ],
                axis=0,
            )
            se, fitted_range = (
                self.fit.inference.compute_se(contrast)[0],
                float(np.ptp(residuals.fitted)),
            )
            confidence = self.analysis.config.confidence
            if not Estimate.from_wald(
                fitted_range, se, residuals.solution.df, confidence
            ).excludes_zero(alpha):
                return False
        return is_significant(self.constant_model_test, alpha)

    @cached_property
    def aic_gain_over_line(self) -> float | None:
        """The AIC of a straight line minus that of the curve, if there is one predictor."""
        x, y, sse = self.predictor.values, self.response.values, self.fit.residuals.solution.sse
        if self.fit.sample.predictors[1:] or len(y) < 3 or not sse:
            return None
        line_sse = solve_least_squares(np.column_stack([np.ones_like(x), x]), y, intercept=True).sse
        return self._compute_aic_gain(line_sse, 2) if line_sse else None

    def _compute_aic_gain(self, sse: float, parameter_count: int) -> float:
        """Return the AIC of a model with `sse` and `parameter_count` minus that of the curve."""
        ratio = sse / self.fit.residuals.solution.sse
        return self.fit.sample.n * math.log(ratio) - 2 * (len(self.parameters) - parameter_count)

    @property
    def line_comparison(self) -> str | None:
        if (gain := self.aic_gain_over_line) is None:
            return None
        return (
            "better"
            if gain > MIN_AIC_DIFFERENCE
            else "worse"
            if gain < -MIN_AIC_DIFFERENCE
            else "alike"
        )

    @cached_property
    def _grid_predictions(self) -> FloatArray:
        """The fitted values in original units, on an ascending grid of the predictor."""
        return self.fit.predict({self.predictor.name: build_slope_grid(self.predictor)}).fit

    @cached_property
    def directions(self) -> list[bool]:
        """For each monotonic interval of the fitted curve, whether it is increasing."""
        differences = np.diff(self._grid_predictions[np.isfinite(self._grid_predictions)])
        increases = differences[abs(differences) > 1e-9 * abs(differences).max(initial=0)] > 0
        return [bool(is_increasing) for is_increasing, _ in groupby(increases)]

    @cached_property
    def endpoint_predictions(self) -> list[Prediction]:
        x = self.predictor
        return [
            compute_prediction(self.fit, {x.name: float(v)}) for v in (x.raw.min(), x.raw.max())
        ]

    @cached_property
    def typical_prediction(self) -> Prediction:
        medians = {x.name: float(np.median(x.raw)) for x in self.fit.sample.numeric_predictors}
        return compute_prediction(self.fit, medians)

    @cached_property
    def unreached_asymptotes(self) -> dict[str, float]:
        """The asymptotes beyond the data, each with the fraction of the distance covered."""
        curve, point, fitted = (
            self.fit.curve,
            self.fit.residuals.parameter_values,
            self.fit.residuals.fitted,
        )
        asymptotes = curve.asymptotes if curve else ()
        fractions = {}
        for name in asymptotes:
            distances = abs(fitted - point[name])
            # The distance is from the other asymptote, zero, or the furthest fitted value.
            origin = sum(point[other] for other in asymptotes if other != name)
            total_distance = max(
                distances.max(), abs(point[name] - origin) * (self.fit.name != "asymptotic")
            )
            fractions[name] = float(1 - distances.min() / total_distance) if total_distance else 1
        return {
            name: fraction
            for name, fraction in fractions.items()
            if fraction < MIN_ASYMPTOTE_COVERAGE
        }

    def is_outside_range(self, name: str) -> bool:
        """Return whether parameter `name`, a predictor value, is outside the observed range."""
        x = self.predictor.values
        return not x.min() <= self.parameters[name].estimate <= x.max()

    @property
    def is_midpoint_outside_range(self) -> bool:
        curve = self.fit.curve
        return bool(curve and curve.midpoint and self.is_outside_range(curve.midpoint))

    @property
    def has_untransformed_scales(self) -> bool:
        x, y = self.predictor, self.response
        return not (x.is_transformed or y.is_transformed) and y.centre is None

    @cached_property
    def halving_interval(self) -> Estimate | None:
        """The predictor interval over which the exponential component doubles or halves."""
        rate_names = {"exponential": "b", "asymptotic": "k", "von_bertalanffy": "K"}
        name = rate_names.get(str(self.fit.name))
        rate = self.parameters[name] if name and self.has_untransformed_scales else None
        if not (rate and rate.se and rate.low and rate.high and rate.low * rate.high > 0):
            return None
        estimate, *limits = (math.log(2) / abs(v) for v in (rate.estimate, rate.low, rate.high))
        return Estimate(estimate, estimate * rate.se / abs(rate.estimate), min(limits), max(limits))

    @cached_property
    def proportional_effect(self) -> Effect | None:
        """The percentage effect of an exponential or power curve, which is linear on log scales."""
        x, name = self.predictor, self.fit.name
        if name not in ("exponential", "power") or not self.has_untransformed_scales:
            return None
        if self.parameters["a"].estimate <= 0 or (name == "power" and x.centre is not None):
            return None
        x, y = (replace(v, transform=TRANSFORMS["log"]) for v in (x, self.response))
        predictor = x if name == "power" else self.predictor
        return compute_effect(predictor, y, self.parameters["b"], self.analysis.config.alpha)

    @property
    def has_log_dose_axis(self) -> bool:
        return has_log_dose_axis(self.fit)

    @property
    def has_controls(self) -> bool:
        return self.has_log_dose_axis and not self.predictor.raw.min()
