"""Whether a refit leads to the same conclusion about a term."""

from dataclasses import dataclass
from typing import Literal

from reportgen.stats.design import Term
from reportgen.stats.inference import Estimate, HypothesisTest, is_significant

# A p value within the first factor of alpha is near it. Two within the second factor are
# equivalent evidence, even on opposite sides of alpha.
NEAR_ALPHA_FACTOR, BORDERLINE_FACTOR = 1.5, 2


@dataclass(frozen=True)
class Conclusion:
    test: HypothesisTest | None
    value: Estimate | None
    """The term's coefficient, if it has just one."""
    alpha: float
    is_perfect_fit: bool = False

    @property
    def is_significant(self) -> bool:
        return self.is_perfect_fit or is_significant(self.test, self.alpha)

    @property
    def is_positive(self) -> bool:
        return self.value is None or self.value.estimate > 0

    def is_p_within_factor(self, factor: float) -> bool:
        p = self.test.p if self.test else None
        return p is not None and self.alpha / factor < p < self.alpha * factor

    @property
    def is_near_alpha(self) -> bool:
        return self.is_p_within_factor(NEAR_ALPHA_FACTOR)


@dataclass(frozen=True)
class ConclusionComparison:
    refit: str
    term: Term
    before: Conclusion
    after: Conclusion

    @property
    def change(self) -> Literal["lost", "gained", "reversed"] | None:
        if self.before.is_significant != self.after.is_significant:
            return "lost" if self.before.is_significant else "gained"
        return "reversed" if self.after.is_significant and self.has_sign_change else None

    @property
    def has_sign_change(self) -> bool:
        return self.before.is_positive != self.after.is_positive

    @property
    def is_borderline(self) -> bool:
        """Whether both p values are close to alpha and the estimates have the same sign."""
        return (
            self.before.is_p_within_factor(BORDERLINE_FACTOR)
            and self.after.is_p_within_factor(BORDERLINE_FACTOR)
            and not self.has_sign_change
        )

    @property
    def is_overturned(self) -> bool:
        return self.change is not None and not self.is_borderline
