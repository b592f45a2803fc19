"""Likelihood-ratio tests of contrasts, and the confidence intervals that invert them."""

import math
from dataclasses import dataclass, field

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.stats.inference import (
    CoefficientInference,
    CriticalValueFunction,
    Estimate,
    HypothesisTest,
    compute_chi_square_test,
    compute_critical_t,
    compute_f_test,
    compute_t_test,
)
from reportgen.stats.maximum_likelihood import MleResult

MAX_ITERATIONS, TOLERANCE = 60, 1e-5
# The pairs of ten means. Longer lists of pairs get Wald's intervals, which need no refits.
MAX_PROFILED_CONTRASTS = 45


@dataclass(frozen=True, eq=False)
class LikelihoodRatioTester:
    mle: MleResult
    coefficient_map: FloatArray
    """Maps the parameters of `mle` to coefficients."""
    dispersion: float = 1
    df: float = math.inf
    """The df of `dispersion`. Tests are χ² if it is infinite, and otherwise F."""

    def compute_joint_test(
        self, weights: FloatArray, given: FloatArray | None = None
    ) -> HypothesisTest:
        """Test the contrasts `weights`, with those in `given` held at zero."""
        mle, count = self.mle, len(weights)
        full_deviance = (
            mle.deviance
            if given is None
            else mle.compute_constrained_deviance(given @ self.coefficient_map)
        )
        constraints = weights if given is None else np.vstack([weights, given])
        change = (
            mle.compute_constrained_deviance(constraints @ self.coefficient_map) - full_deviance
        )
        if math.isinf(self.df):
            return compute_chi_square_test(change, count)
        return compute_f_test(change / count / self.dispersion, count, self.df)

    def find_limit(self, weights: FloatArray, step: float, critical: float) -> float:
        """Return the contrast's value where the root of its likelihood ratio is `critical`.

        `step` is the signed distance from the estimate to the first trial value.
        """
        mle, direction = self.mle, weights @ self.coefficient_map
        estimate = float(direction @ mle.parameters)
        # Distances are in multiples of `step`, over which the root is nearly linear.
        inner, outer, distance, fit = 0.0, math.inf, 1.0, mle
        previous_distance = previous_root = 0.0
        for _ in range(MAX_ITERATIONS):
            fit = fit.maximize_at(direction, estimate + distance * step)
            root = math.sqrt(max(fit.deviance - mle.deviance, 0) / self.dispersion)
            if abs(root - critical) < TOLERANCE or outer - inner < 1e-9:
                break
            inner, outer = (distance, outer) if root < critical else (inner, distance)
            slope = (root - previous_root) / (distance - previous_distance)
            previous_distance, previous_root = distance, root
            distance += (critical - root) / slope if 0 < slope < math.inf else math.inf
            if not inner < distance < min(outer, 2 * previous_distance):
                distance = min((inner + outer) / 2, 2 * previous_distance)
        return estimate + distance * step


@dataclass(frozen=True, eq=False)
class ProfileInference(CoefficientInference):
    """Inference whose test statistic is the signed root of the likelihood ratio.

    Standard errors, and so prediction bands, remain Wald's.
    """

    tester: LikelihoodRatioTester
    _estimates: dict[tuple[bytes, float], Estimate] = field(default_factory=dict)

    def estimate_contrasts(
        self, weights: FloatArray, compute_critical: CriticalValueFunction | None = None
    ) -> list[Estimate]:
        estimates = super().estimate_contrasts(weights, compute_critical)
        if len(weights) > max(MAX_PROFILED_CONTRASTS, len(self.coefficients)):
            return estimates
        critical = (
            compute_critical(self.df)
            if compute_critical
            else float(compute_critical_t(self.df, self.confidence))
        )
        return [
            self._profile_contrast(row, wald, critical)
            for row, wald in zip(weights, estimates, strict=True)
        ]

    def _profile_contrast(self, weights: FloatArray, wald: Estimate, critical: float) -> Estimate:
        if not wald.se:
            return wald
        if (key := (weights.tobytes(), critical)) not in self._estimates:
            root = math.sqrt(self.tester.compute_joint_test(weights[None]).statistic or 0)
            low, high = (
                self.tester.find_limit(weights, sign * critical * wald.se, critical)
                for sign in (-1, 1)
            )
            test = compute_t_test(math.copysign(root, wald.estimate), self.df)
            self._estimates[key] = Estimate(wald.estimate, wald.se, low, high, test)
        return self._estimates[key]

    def compute_joint_test(
        self, weights: FloatArray, given: FloatArray | None = None
    ) -> HypothesisTest:
        return self.tester.compute_joint_test(weights, given)
