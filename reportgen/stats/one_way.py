"""One-way analysis of variance."""

import numpy as np

from reportgen.arrays import FloatArray, IndexArray
from reportgen.stats.inference import HypothesisTest, compute_f_test
from reportgen.stats.smoothing import compute_group_means


def compute_one_way_anova(
    values: FloatArray, groups: IndexArray, parameter_count: int
) -> tuple[HypothesisTest | None, float]:
    """Return the F test of `groups` and the fraction of variance between them (epsilon squared).

    `values` are the residuals of a model with `parameter_count` parameters that is nested in the
    model of group means. The test is None if it is undefined.
    """
    group_count = int(groups.max()) + 1
    df, df_within = group_count - parameter_count, len(values) - group_count
    total_ss = float(values @ values)
    within_ss = float(np.square(values - compute_group_means(groups, values)[groups]).sum())
    if df < 1 or df_within < 1 or within_ss <= 1e-16 * total_ss:
        return None, 0
    test = compute_f_test((total_ss - within_ss) / df / (within_ss / df_within), df, df_within)
    return test, max(1 - within_ss / df_within * (df + df_within) / total_ss, 0)
