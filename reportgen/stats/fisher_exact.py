"""Fisher's exact test of a table of any size, by enumeration or else by simulation."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.arrays import FloatArray, IndexArray
from reportgen.stats.fisher_network import NetworkLimitError, compute_exact_p

# As in R, a table whose log probability exceeds the observed one by less is as extreme.
LOG_TOLERANCE = 1e-7
MIN_SIMULATED_TABLES, MAX_SIMULATED_TABLES, MAX_SIMULATED_CELLS = 2_000, 100_000, 2_000_000
SIMULATION_SEED = 1


@dataclass(frozen=True)
class FisherResult:
    p: float
    simulation_count: int | None = None
    """The number of random tables from which `p` was estimated. None if it is exact."""


def compute_fisher_test(counts: IndexArray) -> FisherResult:
    """Return the probability, given the margins, of a table no more probable than `counts`."""
    counts = counts.T if counts.shape[0] > counts.shape[1] else counts
    if counts.shape == (2, 2):
        support, log_weights = compute_hypergeometric_weights(counts)
        is_extreme = log_weights <= log_weights[counts[0, 0] - support[0]] + LOG_TOLERANCE
        return FisherResult(min(float(special.softmax(log_weights)[is_extreme].sum()), 1))
    try:
        return FisherResult(min(compute_exact_p(counts, LOG_TOLERANCE), 1))
    except NetworkLimitError:
        return _simulate_p(counts)


def compute_hypergeometric_weights(counts: IndexArray) -> tuple[IndexArray, FloatArray]:
    """Return each possible first cell of the 2 × 2 `counts`, and its unnormalised log mass."""
    (a, b), (c, d) = counts.tolist()
    shifts = np.arange(-min(a, d), min(b, c) + 1)
    cells = np.column_stack([a + shifts, b - shifts, c - shifts, d + shifts])
    return a + shifts, -_log_factorial(cells).sum(axis=1)


def _log_factorial(counts: IndexArray) -> FloatArray:
    return np.asarray(special.gammaln(counts + 1))


def _simulate_p(counts: IndexArray) -> FisherResult:
    draw_count = MAX_SIMULATED_CELLS // counts.size // 1_000 * 1_000
    draw_count = min(max(draw_count, MIN_SIMULATED_TABLES), MAX_SIMULATED_TABLES)
    rng = np.random.default_rng(SIMULATION_SEED)
    log_factorials = _log_factorial(np.arange(counts.sum() + 1))
    # Sorted margins make the estimate independent of the order of the levels.
    capacities = np.repeat(np.sort(counts.sum(axis=1))[:, None], draw_count, axis=1)
    log_weights = np.zeros(draw_count)
    for total in np.sort(counts.sum(axis=0))[:-1]:
        remaining, later_capacity = np.full(draw_count, total), capacities.sum(axis=0)
        for row, capacity in enumerate(capacities):
            later_capacity -= capacity
            cells = rng.hypergeometric(capacity, later_capacity, remaining)
            capacities[row] -= cells
            remaining -= cells
            log_weights -= log_factorials[cells]
    log_weights -= log_factorials[capacities].sum(axis=0)
    extreme_count = int((log_weights <= LOG_TOLERANCE - log_factorials[counts].sum()).sum())
    return FisherResult((extreme_count + 1) / (draw_count + 1), draw_count)
