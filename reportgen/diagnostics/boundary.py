"""A ceiling or a floor: more rows at the response's extreme value than the model allows for."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.diagnostics.base import DiagnosticResult, TestEvidence
from reportgen.diagnostics.runner import Diagnostic
from reportgen.models.base import ModelFit
from reportgen.stats.inference import HypothesisTest

# Effect size: the fraction of the rows that lie at the limit.
CONCERN_THRESHOLD, VIOLATION_THRESHOLD = 0.08, 0.2
MIN_TIED_ROWS = 4
# A response with fewer values is a set of categories, for which another family is suggested.
MIN_DISTINCT_VALUES = 6
# Both ends are tested, and on a coarse scale the expected count is only approximate.
MAX_P = 0.005


@dataclass(frozen=True, kw_only=True)
class BoundaryResult(DiagnosticResult):
    limits: dict[str, float]
    """The value at which rows pile up, under "lower", "upper" or both."""
    row_count: int
    """The number of rows at those values."""

    def get_extra_results(self) -> dict[str, dict[str, object]]:
        return {"checks": {"pile_up": {**self.limits, "rows": self.row_count}}}


def check_boundary(fit: ModelFit) -> BoundaryResult:
    """Report the pile-ups that `_find_pile_ups` finds, of which there is at least one."""
    pile_ups, y = _find_pile_ups(fit), fit.sample.response.raw
    limits = {side: float(y.min() if side == "lower" else y.max()) for side in pile_ups}
    row_count = int(np.isin(y, [*limits.values()]).sum())
    test = min(pile_ups.values(), key=lambda test: test.p or 0)
    shape = "both" if len(limits) == 2 else "floor" if "lower" in limits else "ceiling"
    evidence = TestEvidence(
        "pile_up", test, row_count / len(y), CONCERN_THRESHOLD, VIOLATION_THRESHOLD, shape
    )
    return BoundaryResult(
        level=evidence.level,
        evidence=evidence,
        tests={"pile_up": test},
        limits=limits,
        row_count=row_count,
    )


def _find_pile_ups(fit: ModelFit) -> dict[str, HypothesisTest]:
    """Test the count at each extreme against that of normal errors rounded to the data's step."""
    y, n = fit.sample.response, fit.sample.n
    counts = {"lower": (y.raw == y.raw.min()).sum(), "upper": (y.raw == y.raw.max()).sum()}
    counts = {s: c for s, c in counts.items() if c >= max(MIN_TIED_ROWS, CONCERN_THRESHOLD * n)}
    if not counts or not fit.residuals or fit.is_perfect_fit:
        return {}
    if len(distinct := np.unique(y.raw)) < MIN_DISTINCT_VALUES:
        return {}
    fitted = fit.residuals.fitted
    sd = float(np.std(y.values - fitted, ddof=fit.residuals.parameter_count))
    pile_ups = {}
    for side, count in counts.items():
        limit, neighbour = y.encode(distinct[:2] if side == "lower" else distinct[:-3:-1])
        edges = limit + abs(neighbour - limit) * np.array([[-0.5], [0.5]])
        probability = float(np.diff(special.ndtr((edges - fitted) / sd), axis=0).mean())
        if (p := float(special.bdtrc(int(count) - 1, n, probability))) < MAX_P:
            pile_ups[side] = HypothesisTest("n", float(count), p)
    return pile_ups


# It is reported only where there is a limit, since most responses have none to check.
BOUNDARY: Diagnostic[ModelFit] = Diagnostic(
    name="boundary", check=check_boundary, applies_to=lambda fit: bool(_find_pile_ups(fit))
)
