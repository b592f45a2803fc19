"""Profile-likelihood confidence intervals for the parameters of a nonlinear model."""

import math
from dataclasses import dataclass

from reportgen.models.nonlinear.least_squares import NonlinearProblem, ParameterValues, minimize_sse
from reportgen.stats.inference import compute_critical_t

MAX_ITERATIONS, MAX_EVALUATIONS, TOLERANCE = 25, 40, 2e-3
# In half-widths of the Wald interval. A limit further out than this is taken not to exist.
MAX_HALF_WIDTHS = 300
# A smaller difference between the profile at the ends of the last bracket counts as continuous.
MAX_JUMP = 0.05


@dataclass(frozen=True)
class ProfileInterval:
    low: float | None
    high: float | None
    """None where the data set no limit."""
    wald_discrepancy: float
    """The larger distance of a limit from the Wald limit, in Wald half-widths."""


def compute_profile_interval(
    problem: NonlinearProblem,
    point: ParameterValues,
    name: str,
    se: float,
    confidence: float,
    is_positive: bool,
) -> ProfileInterval:
    """Return the profile interval of parameter `name` around the estimate `point`.

    `se` is its classical standard error. If `is_positive`, the search stops at zero.
    """
    min_sse, df = problem.compute_sse(point), len(problem.y) - len(point)
    t = float(compute_critical_t(df, confidence))

    def find_limit(step: float) -> float:
        """Return the distance to the limit, in multiples of the signed `step`."""
        others = {key: value for key, value in point.items() if key != name}
        max_distance = -point[name] / step * (1 - 1e-6) if is_positive and step < 0 else math.inf
        # Each end of the bracket is a distance and the profile's value there.
        inside, outside = (0.0, 0.0), (math.inf, math.inf)
        trial, is_outside_reliable = min(1, max_distance / 2), False
        for _ in range(MAX_ITERATIONS):
            constrained = problem.fix_parameter(name, point[name] + trial * step)
            refitted = minimize_sse(constrained, others, MAX_EVALUATIONS)
            # One at the limit, and equal to `trial` if the model is linear.
            t_ratio = math.sqrt(max(constrained.compute_sse(refitted) / min_sse - 1, 0) * df) / t
            if abs(t_ratio - 1) < TOLERANCE:
                return trial / t_ratio
            if t_ratio > 1:
                outside = trial, t_ratio
                is_outside_reliable = constrained.has_converged(refitted)
            elif trial >= min(max_distance, MAX_HALF_WIDTHS):
                return math.inf
            else:
                inside, others = (trial, t_ratio), refitted
            trial = min(_propose_distance(inside, outside), max_distance)
        # A jump to a refit that overflowed or failed is the solver's limit, not the data's.
        has_crossing = is_outside_reliable or outside[1] - inside[1] < MAX_JUMP
        return trial if has_crossing else math.inf

    half_width = t * se
    down, up = find_limit(-half_width), find_limit(half_width)
    return ProfileInterval(
        point[name] - down * half_width if math.isfinite(down) else 0.0 if is_positive else None,
        point[name] + up * half_width if math.isfinite(up) else None,
        max(abs(down - 1), abs(up - 1)),
    )


def _propose_distance(inside: tuple[float, float], outside: tuple[float, float]) -> float:
    (near, low), (far, high) = inside, outside
    if math.isinf(far):
        return near * (1 + min(2.5 * (1 - low), 1.5)) * (2 if near > 3 else 1)
    fraction = (1 - low) / (high - low) if math.isfinite(high) else 0.5
    return near + (far - near) * min(max(fraction, 0.1), 0.98)
