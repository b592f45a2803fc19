"""The χ² tests of a table of counts, of independent and of paired observations."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.arrays import FloatArray, IndexArray
from reportgen.stats.fisher_exact import compute_fisher_test
from reportgen.stats.holm import adjust_holm
from reportgen.stats.inference import HypothesisTest, compute_chi_square_test


@dataclass(frozen=True)
class CellTest:
    """The test of one cell against the rest of its table."""

    row: int
    column: int
    residual: float
    """Haberman's adjusted residual."""
    p: float
    """With Holm's adjustment."""


def compute_expected_counts(counts: IndexArray) -> FloatArray:
    """Return the counts expected under independence, given the margins of `counts`."""
    return np.asarray(np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum())


def compute_pearson_test(counts: IndexArray, correction: float = 0) -> HypothesisTest:
    """Return Pearson's χ² test of `counts`. A `correction` of 0.5 is Yates's."""
    expected = compute_expected_counts(counts)
    deviations = np.maximum(abs(counts - expected) - correction, 0)
    df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return compute_chi_square_test((deviations**2 / expected).sum(), df)


def compute_g_test(counts: IndexArray) -> HypothesisTest:
    """Return the likelihood-ratio test of independence in `counts`."""
    statistic = 2 * special.xlogy(counts, counts / compute_expected_counts(counts)).sum()
    return compute_chi_square_test(float(statistic), (counts.shape[0] - 1) * (counts.shape[1] - 1))


def compute_adjusted_residuals(counts: IndexArray) -> FloatArray:
    """Return each cell's deviation from independence, over its standard error."""
    expected, n = compute_expected_counts(counts), counts.sum()
    variances = expected * np.outer(1 - counts.sum(axis=1) / n, 1 - counts.sum(axis=0) / n)
    return np.asarray((counts - expected) / np.sqrt(variances))


def compute_cell_tests(counts: IndexArray, is_exact: bool) -> tuple[CellTest, ...]:
    """Test the cells of `counts`, by Fisher's test of a 2 × 2 collapse if `is_exact`.

    Two rows or columns mirror each other, so only the second is tested.
    """
    residuals, n = compute_adjusted_residuals(counts), counts.sum()
    row_totals, column_totals = counts.sum(axis=1), counts.sum(axis=0)

    def compute_p(row: int, column: int) -> float:
        if not is_exact:
            return 2 * float(special.ndtr(-abs(residuals[row, column])))
        a = counts[row, column]
        b, c = row_totals[row] - a, column_totals[column] - a
        return compute_fisher_test(np.array([[a, b], [c, n - a - b - c]])).p

    rows, columns = (range(size == 2, size) for size in counts.shape)
    cells = [(row, column) for row in rows for column in columns]
    adjusted = adjust_holm(np.array([compute_p(*cell) for cell in cells]))
    return tuple(
        CellTest(*cell, float(residuals[cell]), float(p))
        for cell, p in zip(cells, adjusted, strict=True)
    )


def cross_tabulate(rows: IndexArray, columns: IndexArray, shape: tuple[int, int]) -> IndexArray:
    """Return the table of `shape` that counts each pair of the codes `rows` and `columns`."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def compute_homogeneity_test(codes: IndexArray, category_count: int) -> HypothesisTest:
    """Test that each column of `codes` (subject × occasion) has the same distribution.

    This is the generalised Cochran–Mantel–Haenszel test with subjects as strata. It equals
    McNemar's test for 2 occasions and 2 categories, Cochran's Q for more occasions, and the
    Stuart–Maxwell test for more categories. Some subject must vary.
    """
    subjects, occasions = np.indices(codes.shape).reshape(2, -1)
    occasion_count = codes.shape[1]
    by_subject = cross_tabulate(subjects, codes.ravel(), (len(codes), category_count)) * 1.0
    by_occasion = cross_tabulate(occasions, codes.ravel(), (occasion_count, category_count))
    scatter = np.diag(by_subject.sum(axis=0)) - by_subject.T @ by_subject / occasion_count
    eigenvalues, eigenvectors = np.linalg.eigh(scatter / (occasion_count - 1))
    is_positive = eigenvalues > 1e-12 * codes.size
    scores = (by_occasion - by_occasion.mean(axis=0)) @ eigenvectors[:, is_positive]
    statistic = (scores**2 / eigenvalues[is_positive]).sum()
    return compute_chi_square_test(statistic, (occasion_count - 1) * int(is_positive.sum()))


def compute_symmetry_test(transitions: IndexArray, correction: float = 0) -> HypothesisTest:
    """Return Bowker's test of the square `transitions`, which for 2 × 2 is McNemar's."""
    upper = np.triu_indices(len(transitions), 1)
    totals, differences = (transitions + transitions.T)[upper], (transitions - transitions.T)[upper]
    deviations = np.maximum(abs(differences[totals > 0]) - correction, 0)
    return compute_chi_square_test((deviations**2 / totals[totals > 0]).sum(), len(deviations))
