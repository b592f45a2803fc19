"""Inference on the cell means of groups of subjects, from their covariance across cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy import special

from reportgen.arrays import FloatArray, IndexArray
from reportgen.stats.inference import CoefficientInference, HypothesisTest, compute_f_test
from reportgen.stats.least_squares import factorize_covariance
from reportgen.stats.one_way import compute_one_way_anova

# A variance below this fraction of the largest is rounding error.
VARIANCE_TOLERANCE = 1e-13


@dataclass(frozen=True, eq=False)
class GroupMoments:
    """The first two moments of a matrix with one row for each subject, by group."""

    sizes: IndexArray
    means: FloatArray
    """By group and cell."""
    residuals: FloatArray
    """By subject and cell."""
    scatter_matrices: FloatArray
    """Each group's sums of squares and products."""

    @classmethod
    def from_values(cls, values: FloatArray, groups: IndexArray) -> GroupMoments:
        sizes = np.bincount(groups)
        blocks = np.split(values[np.argsort(groups, kind="stable")], np.cumsum(sizes)[:-1])
        means = np.array([block.mean(axis=0) for block in blocks])
        centred = [block - mean for block, mean in zip(blocks, means, strict=True)]
        return cls(sizes, means, values - means[groups], np.array([x.T @ x for x in centred]))

    @property
    def df(self) -> int:
        return len(self.residuals) - len(self.sizes)

    @cached_property
    def pooled_covariance(self) -> FloatArray:
        return np.asarray(self.scatter_matrices.sum(axis=0) / self.df)

    @cached_property
    def min_variance(self) -> float:
        """The smallest variance that is not rounding error, of the data or of their products."""
        rounding_error = 16 * np.finfo(float).eps * abs(self.means).max()
        return float(VARIANCE_TOLERANCE * self.pooled_covariance.trace() + rounding_error**2)


@dataclass(frozen=True)
class BoxTest:
    """A sum of squares, and its F test on the degrees of freedom of Box's (1954) approximation."""

    ss: float
    expected_ss: float
    """The estimated expectation of `ss` under the null hypothesis."""
    test: HypothesisTest


@dataclass(frozen=True, eq=False)
class RepeatedMeasuresInference(CoefficientInference):
    """Each contrast has its own error term, so none assumes sphericity.

    With a pooled covariance matrix, joint tests are those of Greenhouse and Geisser (1959). With
    one for each group, they are Huynh's (1978) general approximate tests.
    """

    moments: GroupMoments
    scaled_cell_weights: FloatArray
    """Maps the cell means, each times the square root of its group's size, to coefficients."""
    covariances: FloatArray
    """The covariance matrix that is used for each group."""
    is_pooled: bool

    @classmethod
    def from_moments(
        cls, moments: GroupMoments, cell_matrix: FloatArray, confidence: float, is_pooled: bool
    ) -> RepeatedMeasuresInference:
        """Build it for the saturated design whose rows, by group and cell, are `cell_matrix`."""
        group_count, cell_count = moments.means.shape
        covariances = (
            np.broadcast_to(moments.pooled_covariance, moments.scatter_matrices.shape)
            if is_pooled
            else moments.scatter_matrices / (moments.sizes - 1)[:, None, None]
        )
        cell_weights = np.linalg.inv(cell_matrix)
        scaled = cell_weights / np.repeat(np.sqrt(moments.sizes), cell_count)
        blocks = zip(np.hsplit(scaled, group_count), covariances, strict=True)
        return cls(
            cell_weights @ moments.means.ravel(),
            np.hstack([block @ factorize_covariance(covariance) for block, covariance in blocks]),
            moments.df,
            confidence,
            moments,
            scaled,
            covariances,
            is_pooled,
        )

    def compute_se(self, weights: FloatArray) -> FloatArray:
        se = super().compute_se(weights)
        norms = np.linalg.norm(weights @ self.scaled_cell_weights, axis=1)
        return np.where(se > norms * self.moments.min_variance**0.5, se, 0)

    def compute_df(self, weights: FloatArray) -> FloatArray:
        if self.is_pooled:
            return super().compute_df(weights)
        factors = (weights @ self.covariance_factor).reshape(-1, *self.moments.means.shape)
        variances = np.square(factors).sum(axis=2)
        squared_error = np.square(variances) @ (1 / (self.moments.sizes - 1))
        df = np.square(variances.sum(axis=1)) / np.maximum(squared_error, np.finfo(float).tiny)
        return np.asarray(df.round(9))

    def compute_joint_test(
        self, weights: FloatArray, given: FloatArray | None = None
    ) -> HypothesisTest | None:
        result = self.compute_box_test(weights, given)
        return result.test if result else None

    def compute_box_test(self, weights: FloatArray, given: FloatArray | None) -> BoxTest | None:
        """Test the sum of squares that `weights` add to `given`. None if its error term is zero."""
        moments = self.moments
        stacked = weights if given is None else np.vstack([given, weights])
        basis = np.linalg.qr((stacked @ self.scaled_cell_weights).T)[0][:, -len(weights) :]
        scaled_means = moments.means * np.sqrt(moments.sizes)[:, None]
        ss = float(np.square(scaled_means.ravel() @ basis).sum())
        blocks = basis.reshape(*moments.means.shape, -1)
        by_group = blocks.mT @ self.covariances @ blocks
        covariance = by_group.sum(axis=0)
        if (expected_ss := float(covariance.trace())) <= moments.min_variance:
            return None
        if self.is_pooled:
            product = (blocks @ blocks.mT).sum(axis=0) @ moments.pooled_covariance
            squared_error = (product * product.T).sum() / moments.df
        else:
            squared_error = np.square(by_group).sum(axis=(1, 2)) @ (1 / (moments.sizes - 1))
        df, df_error = (
            round(float(expected_ss**2 / divisor), 9)
            for divisor in (np.square(covariance).sum(), squared_error)
        )
        return BoxTest(ss, expected_ss, compute_f_test(ss / expected_ss, df, df_error))


def build_orthonormal_contrasts(
    level_counts: Sequence[int], is_contrasted: Sequence[bool]
) -> FloatArray:
    """Return orthonormal columns over the cells, for the term of the `is_contrasted` factors."""
    bases = (np.linalg.qr(np.ones((count, 1)), mode="complete")[0] for count in level_counts)
    parts = (b[:, 1:] if is_in else b[:, :1] for b, is_in in zip(bases, is_contrasted, strict=True))
    return np.asarray(reduce(np.kron, parts))


@dataclass(frozen=True)
class Sphericity:
    greenhouse_geisser: float
    huynh_feldt: float | None
    """With Lecoutre's (1991) correction, and at most 1."""
    mauchly: HypothesisTest | None
    """None if the covariance matrix is singular, as with fewer subjects than contrasts."""


def compute_sphericity(moments: GroupMoments, contrasts: FloatArray) -> Sphericity:
    """Return the sphericity of the orthonormal columns `contrasts`, of which there are several."""
    eigenvalues = np.linalg.eigvalsh(contrasts.T @ moments.pooled_covariance @ contrasts)
    (cell_count, d), n = contrasts.shape, moments.df
    epsilon = float(eigenvalues.sum() ** 2 / (d * eigenvalues @ eigenvalues))
    has_spare_df = n - d * epsilon > 1e-9
    huynh_feldt = (
        min(((n + 1) * d * epsilon - 2) / (d * (n - d * epsilon)), 1) if has_spare_df else None
    )
    if n < d or eigenvalues[0] <= moments.min_variance:
        return Sphericity(epsilon, huynh_feldt, None)
    # The second-order expansion of R's mauchly.test.
    log_w = min(float(np.log(eigenvalues / eigenvalues.mean()).sum()), 0)
    rho = 1 - (2 * d**2 + d + 2) / (6 * d * n)
    weight = (d + 2) * (d - 1) * (d - 2) * (2 * d**3 + 6 * d**2 + 3 * cell_count + 2)
    weight_fraction = weight / (288 * (n * d * rho) ** 2)
    df = d * (d + 1) // 2 - 1
    first, second = special.chdtrc([df, df + 4], -n * rho * log_w)
    p = float(min(first + weight_fraction * (second - first), 1))
    return Sphericity(epsilon, huynh_feldt, HypothesisTest("W", float(np.exp(log_w)), p, df))


def compute_levene_test(residuals: FloatArray, groups: IndexArray) -> HypothesisTest | None:
    """Test whether subjects' mean absolute deviations from their group's medians vary by group."""
    deviations = np.empty(len(residuals))
    for group in range(groups.max() + 1):
        block = residuals[groups == group]
        deviations[groups == group] = abs(block - np.median(block, axis=0)).mean(axis=1)
    return compute_one_way_anova(deviations - deviations.mean(), groups, parameter_count=1)[0]
