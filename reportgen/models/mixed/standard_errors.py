"""Cluster-robust errors, which `auto` selects when the random effects omit some variation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.models.mixed.slope_tests import SlopeTest
from reportgen.models.mixed.structure import Grouping, RandomStructure
from reportgen.models.mixed.working_regression import WorkingRegression
from reportgen.stats.design import Design
from reportgen.stats.inference import CoefficientInference, HypothesisTest, compute_f_test
from reportgen.stats.least_squares import factorize_covariance
from reportgen.stats.sandwich import ClusterRobustInference

# A test at .05 misses enough varying slopes to inflate false positives (Matuschek et al., 2017).
SELECTION_ALPHA = 0.25
# A variance that is understated by less than this gives under 7% false positives.
MIN_VARIANCE_RATIO = 1.15


def is_variance_understated(test: HypothesisTest, ratio: float, test_count: int = 1) -> bool:
    """Return whether `test`, one of `test_count`, and its variance `ratio` call for CR2."""
    return (test.p or 0) * test_count < SELECTION_ALPHA and ratio > MIN_VARIANCE_RATIO


def find_varying_slopes(slope_tests: Sequence[SlopeTest]) -> list[Grouping]:
    """Return the groupings between whose groups a common slope appears to vary.

    A slope that varies by one grouping is likely to vary by the others, which then need no test.
    """
    term_count = len({entry.term for entry in slope_tests})
    varying_terms = {
        entry.term
        for entry in slope_tests
        if is_variance_understated(entry.test, entry.variance_ratio, term_count)
    }
    return [
        entry.grouping
        for entry in slope_tests
        if entry.term in varying_terms and entry.variance_ratio > MIN_VARIANCE_RATIO
    ]


def select_outermost(structure: RandomStructure, groupings: list[Grouping]) -> list[Grouping]:
    """Return `groupings` without duplicates, and without those nested in another of them."""
    return [
        inner
        for inner in dict.fromkeys(groupings)
        if not any(structure.is_nested(inner, outer) for outer in groupings)
    ]


@dataclass(frozen=True, eq=False)
class MultiwayInference(CoefficientInference):
    """The model's covariance, plus whatever CR2 finds in excess of it for each grouping."""

    parts: tuple[CoefficientInference, ...]
    """The model-based inference, and then the cluster-robust one for each grouping."""

    def compute_df(self, weights: FloatArray) -> FloatArray:
        dfs = np.fmin.reduce([part.compute_df(weights) for part in self.parts])
        return np.asarray(np.maximum(dfs, 1))

    def compute_joint_test(
        self, weights: FloatArray, given: FloatArray | None = None
    ) -> HypothesisTest | None:
        """Return Wald's F, on the harmonic mean of its components' df."""
        model = self.parts[0]
        weights = model.orthogonalize_contrasts(weights, given)
        if np.isnan(statistic := self.compute_wald_statistic(weights)):
            return None
        directions = np.linalg.svd(weights @ model.covariance_factor, full_matrices=False)[0]
        df = 1 / float(np.mean(1 / self.compute_df(directions.T @ weights)))
        return compute_f_test(statistic / len(weights), len(weights), df)


def create_cluster_inference(
    model: CoefficientInference, regression: WorkingRegression, indices: list[int], design: Design
) -> CoefficientInference:
    """Return inference on the coefficients of `model`, robust within the terms at `indices`.

    It is CR2 itself if one term contains all the others, and has enough groups to test `design`.
    """
    r_inverse, excess, parts = regression.solution.r_inverse, [], [model]
    for index in indices:
        solution, codes = regression.select_clusters(index)
        solution = replace(solution, coefficients=model.coefficients)
        robust = ClusterRobustInference.from_clusters(solution, codes, model.confidence)
        is_complete = len(codes) == len(regression.solution.residuals)
        if is_complete and _can_test_terms(robust, design):
            return robust
        difference = robust.blocks.meat - regression.variance * robust.blocks.expected_meat
        excess.append(r_inverse @ factorize_covariance(difference))
        parts.append(robust)
    factor = np.column_stack([model.covariance_factor, *excess])
    return MultiwayInference(model.coefficients, factor, model.df, model.confidence, tuple(parts))


def _can_test_terms(inference: CoefficientInference, design: Design) -> bool:
    """Hotelling's test has no power unless its denominator df exceed its numerator df."""
    tests = (inference.compute_joint_test(design.build_term_contrasts([t])) for t in design.terms)
    return all(test and (test.df_error or 0) > (test.df or 0) for test in tests)
