"""Refusal of random-effects structures that are ambiguous, unidentifiable or too large."""

from itertools import combinations
from math import prod

import numpy as np

from reportgen.config.models.mixed import GroupingOptions
from reportgen.data.sample import Sample
from reportgen.errors import DataFreeError, ReportError
from reportgen.models.mixed.structure import Grouping, RandomStructure
from reportgen.models.mixed.within_groups import regress_within_groups
from reportgen.stats.least_squares import LeastSquaresSolution

GROUP_KEY = ("model", "group")
MIN_GROUP_COUNT = 3
# The time of a fit grows with the product of these two, and its memory with the second.
MAX_CROSSED_EFFECTS, MAX_CROSSED_PRODUCT = 2_500, 15_000_000
# With more labels than this in every group, they are more likely to be crossed items.
MAX_RESTARTED_LABELS = 10


def validate_structure(
    structure: RandomStructure, sample: Sample, options: GroupingOptions, allows_single_rows: bool
) -> None:
    """Raise `ReportError` unless the variances of `structure` can be estimated from `sample`.

    `allows_single_rows` is true if the response has no residual variance for a group of one row to
    be confounded with, as for counts.
    """
    for grouping in structure.groupings:
        _validate_distinct_column(grouping, sample)
    if options.nested is None:
        for first, second in structure.crossed_pairs:
            _validate_crossing(first, second)
    for grouping in structure.groupings:
        _validate_group_count(grouping, allows_single_rows)
    for first, second in combinations(structure.groupings, 2):
        if structure.is_nested(first, second) and structure.is_nested(second, first):
            raise ReportError(
                f'"{first.key}" and "{second.key}" divide the rows into the same groups. '
                f"{'List the outermost first, or remove' if options.nested else 'Remove'} one.",
                GROUP_KEY,
            )
    _validate_size(structure)


def _validate_distinct_column(grouping: Grouping, sample: Sample) -> None:
    """A factor can define whole plots within blocks, as in a split plot, but not the blocks."""
    names = [sample.response.name, *(x.name for x in sample.factors if not grouping.is_whole_plot)]
    if sample.table.get_column(grouping.factor.name) in map(sample.table.get_column, names):
        raise ReportError(
            f'"{grouping.factor.name}" names the groups, so it cannot also be the response or a '
            "predictor. Remove it there; or, if it names plots within the groups of an earlier "
            "column, add `nested: true`.",
            GROUP_KEY,
        )


def has_replicated_cells(first: Grouping, second: Grouping) -> bool:
    """Return whether most combinations of the two groupings have several rows."""
    cells = Grouping.from_factors([*first.factors, *second.factors])
    return bool(np.median(cells.group_sizes) >= 2)


def _validate_crossing(first: Grouping, second: Grouping) -> None:
    if not has_replicated_cells(first, second):
        return
    for outer, inner in ((first, second), (second, first)):
        if _has_restarted_labels(outer, inner):
            outer_name, inner_name = outer.factor.name, inner.factor.name
            raise ReportError(
                f'the labels of "{inner_name}" start again in every "{outer_name}". If the same '
                f'label means a different "{inner_name}" in each, write `group: [{outer_name}, '
                f"{inner_name}]` with `nested: true`. If it means the same one, so that the two "
                "are crossed, add `nested: false`.",
                GROUP_KEY,
            )


def _has_restarted_labels(outer: Grouping, inner: Grouping) -> bool:
    """Return whether each group of `outer` holds the first few labels of `inner`, without gaps."""
    cells = np.unique(outer.codes * inner.group_count + inner.codes)
    outer_codes, inner_codes = np.divmod(cells, inner.group_count)
    label_counts = np.bincount(outer_codes)
    is_gapless = inner_codes[np.cumsum(label_counts) - 1] == label_counts - 1
    is_ragged = np.median(label_counts) < inner.group_count
    # A lost plot leaves a gap in a few groups.
    return bool(
        is_gapless.mean() >= 0.8 and (is_ragged or inner.group_count <= MAX_RESTARTED_LABELS)
    )


def _validate_group_count(grouping: Grouping, allows_single_rows: bool) -> None:
    name, row_count, width = grouping.key, len(grouping.codes), len(grouping.slopes) + 1
    if grouping.group_count < MIN_GROUP_COUNT:
        raise ReportError(
            f'a variance between groups needs at least {MIN_GROUP_COUNT} of them, but "{name}" '
            f"has {grouping.group_count}. Make it a categorical predictor instead.",
            GROUP_KEY,
        )
    if row_count + allows_single_rows <= grouping.group_count * width:
        advice = "Remove `slopes`" if grouping.slopes else "Use a model without those groups"
        raise ReportError(
            f'{row_count:,} rows are too few for {grouping.group_count:,} groups of "{name}" with '
            f"{width} effect{'s' * (width > 1)} each: variation between the groups cannot be told "
            f"from variation within them. {advice}, or check that `group` names the right column.",
            GROUP_KEY,
        )


def _validate_size(structure: RandomStructure) -> None:
    design = structure.design
    crossed_count = design.count_effects(design.crossed)
    product = prod(design.front_shape[:2]) * crossed_count
    if crossed_count > MAX_CROSSED_EFFECTS or product > MAX_CROSSED_PRODUCT:
        raise DataFreeError(
            f"this model crosses {crossed_count:,} random effects with "
            f"{product // crossed_count:,} others. The limits are {MAX_CROSSED_EFFECTS:,} for the "
            f"first number, and {MAX_CROSSED_PRODUCT:,} for their product. Remove a grouping or "
            "its slopes, or analyse fewer groups with `where`.",
            GROUP_KEY,
        )


def validate_identifiability(
    structure: RandomStructure,
    sample: Sample,
    ols: LeastSquaresSolution,
    has_residual_variance: bool,
) -> None:
    """Raise `ReportError` if the predictors of `ols` leave nothing between or within groups."""
    columns = np.column_stack([ols.q_matrix, ols.residuals])
    for grouping in structure.groupings:
        within = regress_within_groups(grouping.term, columns)
        if has_residual_variance and (ols.is_perfect_fit or within.sse <= 1e-12 * ols.sse):
            raise ReportError(
                f'within each "{grouping.key}" the model leaves nothing of '
                f'"{sample.response.name}" unexplained, so there is no residual variance to '
                "estimate. If the response was measured once for each group, keep one row for "
                "each and use a linear model.",
                GROUP_KEY,
            )
        if grouping.group_count > len(ols.q_matrix.T):
            continue
        intercepts = Grouping(grouping.factors, grouping.codes).term
        between_rank = len(ols.q_matrix.T) - regress_within_groups(intercepts, columns).fixed_rank
        if between_rank >= grouping.group_count:
            raise ReportError(
                f'the predictors alone tell every "{grouping.key}" apart, which leaves no '
                "variation between groups to estimate. Remove a predictor that is constant within "
                "groups, or add groups.",
                GROUP_KEY,
            )
