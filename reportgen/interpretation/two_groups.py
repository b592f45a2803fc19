"""Interpretation of a least-squares fit to two independent groups, as a t test."""

from functools import cached_property

from reportgen.interpretation.descriptives import DescriptiveStatistics, summarise_by_level
from reportgen.interpretation.term_effects import LevelContrast
from reportgen.interpretation.terms import TermsInterpretation
from reportgen.models.linear.fit import LinearFit
from reportgen.models.two_groups import TwoGroupComparison
from reportgen.stats.contrasts import get_grid_values


class TwoGroupsInterpretation(TermsInterpretation[LinearFit]):
    template = "models/two_groups.j2"

    @property
    def model_name(self) -> str:
        return "t_test"

    @property
    def groups(self) -> TwoGroupComparison:
        assert self.analysis.two_groups
        return self.analysis.two_groups

    @cached_property
    def contrast(self) -> LevelContrast:
        reference, level = get_grid_values(self.groups.factor)
        return LevelContrast.from_difference(
            level, reference, (), self.groups.difference, self.response, self.analysis.config.alpha
        )

    @cached_property
    def group_summaries(self) -> dict[str, DescriptiveStatistics]:
        """The descriptive statistics of the response by level, in its original units."""
        return summarise_by_level(self.groups.factor, self.response.raw)

    def compute_group_mean(self, level: str) -> float:
        """Return the mean of `level` on the model's scale, transformed back."""
        factor = self.groups.factor
        values = self.response.values[factor.codes == factor.levels.index(level)]
        return float(self.response.decode(values.mean(keepdims=True))[0])
