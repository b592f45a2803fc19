"""Cohen's d against its definition and scipy's noncentral t distribution."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from reportgen.stats.effect_sizes import compute_cohens_d, estimate_noncentrality


@pytest.mark.parametrize("statistic", [0, -2.66, 45, 999])
@pytest.mark.parametrize("df", [3, 78, 100_000])
def test_limits_leave_the_statistic_in_each_tail(statistic, df):
    value = estimate_noncentrality(statistic, df, 0.9)
    assert stats.nct.cdf(statistic, df, [value.low, value.high]) == approx([0.95, 0.05], abs=1e-4)


def test_huge_statistic_has_a_finite_interval():
    value = estimate_noncentrality(1e7, 18, 0.95)
    assert 0 < value.low < 1e7 < value.high < 2e7


def test_d_is_the_t_statistic_rescaled():
    rng = np.random.default_rng(0)
    values, reference = rng.normal(1, 2, 9), rng.normal(size=14)
    expected = stats.ttest_ind(values, reference).statistic * np.sqrt(1 / 9 + 1 / 14)
    assert compute_cohens_d(values, reference, 0.95).value.estimate == approx(expected)


def test_constant_samples_have_no_d():
    assert compute_cohens_d(np.ones(3), np.zeros(3), 0.95) is None
