"""`MeansFit`: what the fits of subjects' means share, and the residuals that their checks use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.arrays import FloatArray, IndexArray
from reportgen.data.subjects import SubjectLayout
from reportgen.models.base import ModelFit
from reportgen.stats.effect_sizes import EffectSize, estimate_noncentrality
from reportgen.stats.inference import Estimate, HypothesisTest
from reportgen.stats.repeated_measures import GroupMoments

type StratumName = Literal["values", "differences", "within", "subject_means"]


@dataclass(frozen=True, eq=False)
class Stratum:
    """The residuals on which some of the tests depend, with one row for each subject."""

    name: StratumName
    residuals: FloatArray
    groups: IndexArray

    @cached_property
    def group_sizes(self) -> IndexArray:
        return np.bincount(self.groups)

    @property
    def df(self) -> int:
        return len(self.residuals) - len(self.group_sizes)

    @cached_property
    def standardised(self) -> FloatArray:
        """Each residual over its standard error, which is pooled over groups but not columns."""
        variances = np.square(self.residuals).sum(axis=0) / self.df
        return np.asarray(
            self.residuals / np.sqrt(np.outer(1 - 1 / self.group_sizes[self.groups], variances))
        )


def build_strata(layout: SubjectLayout, moments: GroupMoments) -> tuple[Stratum, ...]:
    """Return the strata of `layout`, without the columns that do not vary."""
    residuals = moments.residuals
    subject_means = residuals.mean(axis=1, keepdims=True)
    matrices: dict[StratumName, FloatArray]
    match residuals.shape[1]:
        case 1:
            matrices = {"values": residuals}
        case 2:
            # The two deviations from a subject's mean mirror each other, which would hide skew.
            matrices = {"differences": np.diff(residuals)}
        case _:
            matrices = {"within": residuals - subject_means}
    if layout.between:
        matrices["subject_means"] = subject_means
    return tuple(
        Stratum(name, matrix[:, is_varying], layout.group_codes)
        for name, matrix in matrices.items()
        if (is_varying := matrix.var(axis=0) > moments.min_variance / len(matrix)).any()
    )


@dataclass(frozen=True)
class MeanDifference:
    """The result of a one-sample or paired t test."""

    value: Estimate
    """On the model's scale, with its test against zero."""
    effect_size: EffectSize

    @classmethod
    def from_estimate(
        cls, value: Estimate, name: Literal["cohens_d", "cohens_dz"], confidence: float
    ) -> MeanDifference:
        """Standardise `value`, a mean of independent values, by their standard deviation."""
        assert value.test
        df = value.test.df or 0
        noncentrality = estimate_noncentrality(value.test.statistic or 0, df, confidence)
        return cls(value, EffectSize(name, noncentrality.scale_by((df + 1) ** -0.5)))


@dataclass(frozen=True, eq=False, kw_only=True)
class MeansFit(ModelFit):
    layout: SubjectLayout
    moments: GroupMoments
    strata: tuple[Stratum, ...]
    difference: MeanDifference | None
    """None for an ANOVA."""
    has_prediction_intervals = False

    @property
    def main_tests(self) -> list[HypothesisTest | None]:
        """The tests on which the conclusions rest."""
        return [self.difference.value.test] if self.difference else [t.test for t in self.terms]

    def refit_without_subject(self, index: int) -> MeansFit:
        """Return the fit without row `index` of `layout.values`, or raise `ReportError`."""
        raise NotImplementedError

    def get_observation_statistics(self) -> dict[str, FloatArray]:
        layout = self.layout
        fitted = self.moments.means[layout.group_codes[layout.subject_codes], layout.cell_codes]
        return {"fitted": fitted, "residual": self.sample.response.values - fitted}

    def get_family_results(self) -> dict[str, object]:
        counts = {
            "subjects": self.layout.subject_count,
            "incomplete_subjects": self.layout.incomplete_count,
        }
        results: dict[str, object] = {"n": self.sample.row_counts | counts}
        if self.difference:
            results["effect_size"] = self.difference.effect_size.result_fields
        return results
