"""The compact letters above the means of many groups."""

from reportgen.analysis import Analysis
from reportgen.plotting.charts.views import View
from reportgen.stats.compact_letters import assign_compact_letters

# With fewer groups the text gives every comparison; with more the letters do not fit.
MIN_LETTERED_GROUPS = 4
MAX_LETTERED_GROUPS = 20


def compute_group_letters(analysis: Analysis, view: View) -> list[str] | None:
    """Return the letters of each level on the x axis of `view`, or None if it gets none."""
    comparison = next(
        (c for c in analysis.marginal_comparisons if c.term.variables == (view.x_variable,)), None
    )
    if comparison is None or view.series_variables:
        return None
    means, differences = comparison.estimates, comparison.differences
    if not MIN_LETTERED_GROUPS <= len(means) <= MAX_LETTERED_GROUPS:
        return None
    if not differences or not all(difference.value.test for difference in differences):
        return None
    is_increasing = analysis.fit.modelled_response.transform.is_increasing
    order = sorted(range(len(means)), key=lambda i: means[i].value.estimate, reverse=is_increasing)
    return assign_compact_letters(
        order,
        (
            (means.index(difference.first), means.index(difference.second))
            for difference in differences
            if difference.value.excludes_zero(analysis.config.alpha)
        ),
    )
