"""Influence of whole groups on the fixed effects of a mixed model, by Cook's distance."""

from dataclasses import dataclass

import numpy as np

from reportgen.diagnostics.cooks_distance import (
    CooksDistanceResult,
    compute_cooks_threshold,
    grade_cooks_distance,
)
from reportgen.diagnostics.runner import Diagnostic, is_always_applicable
from reportgen.models.mixed.fit import MixedFit
from reportgen.models.mixed.structure import Grouping

# With a link, groups with higher means weigh more, so larger distances occur under the model.
LINK_THRESHOLD_FACTOR = 2


@dataclass(frozen=True, kw_only=True)
class GroupInfluenceResult(CooksDistanceResult):
    grouping: Grouping

    @property
    def group(self) -> str:
        factor = self.grouping.factor
        if self.grouping.has_unique_labels:
            return factor.levels[int(factor.codes[self.rows[0]])]
        return f"at row {self.flagged_row.number}"

    def get_extra_results(self) -> dict[str, dict[str, object]]:
        entries = super().get_extra_results()["influence"]
        return {"influence": entries | {"max_cooks_grouping": self.grouping.key}}


def check_group_influence(fit: MixedFit) -> GroupInfluenceResult:
    """Return the result of the grouping whose largest distance is highest against its threshold."""
    results, factor = [], LINK_THRESHOLD_FACTOR if fit.link else 1
    for index, grouping in enumerate(fit.structure.groupings):
        cooks = fit.regression.compute_cooks_distances(index)
        threshold = factor * compute_cooks_threshold(len(cooks), 1)
        level = grade_cooks_distance(float(cooks.max()) / factor, threshold / factor)
        results.append(
            GroupInfluenceResult(
                level=level,
                reason=None if level == "ok" else "cooks",
                fit=fit,
                cooks_distance=cooks,
                threshold=threshold,
                rows=np.flatnonzero(grouping.codes == cooks.argmax()),
                grouping=grouping,
            )
        )
    return max(results, key=lambda r: (r.level == "violated", r.max_cooks / r.threshold))


GROUP_INFLUENCE: Diagnostic[MixedFit] = Diagnostic(
    name="influence", check=check_group_influence, applies_to=is_always_applicable
)
