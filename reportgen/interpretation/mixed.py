"""Interpretation of the linear and generalised mixed models."""

from functools import cached_property

from reportgen.analysis import Analysis
from reportgen.config.models.mixed import GroupingOptions
from reportgen.interpretation.descriptives import DescriptiveStatistics, summarise_values
from reportgen.interpretation.logistic import LogisticInterpretation
from reportgen.interpretation.outcomes import OutcomeTable
from reportgen.interpretation.terms import TermsInterpretation
from reportgen.models.mixed.fit import MixedFit
from reportgen.models.mixed.generalised import CountMixedFit, LogisticMixedFit
from reportgen.models.mixed.linear import LinearMixedFit
from reportgen.models.mixed.structure import Grouping
from reportgen.models.mixed.validation import has_replicated_cells
from reportgen.plotting.charts.group_lines import MAX_GROUP_LINES, find_line_grouping
from reportgen.words import is_plural_of

MAX_STATED_SDS, MAX_STATED_SDS_WITH_SLOPES = 3, 2


class MixedInterpretation[FitT: MixedFit](TermsInterpretation[FitT]):
    @cached_property
    def grouping_chains(self) -> list[list[Grouping]]:
        """The groupings as chains that are crossed with each other, each innermost first."""
        structure, chains = self.fit.structure, list[list[Grouping]]()
        for grouping in sorted(structure.groupings, key=lambda grouping: -grouping.group_count):
            nested = (chain for chain in chains if structure.is_nested(chain[-1], grouping))
            if chain := next(nested, None):
                chain.append(grouping)
            else:
                chains.append([grouping])
        return sorted(chains, key=lambda chain: min(map(structure.groupings.index, chain)))

    def is_subject_grouping(self, grouping: Grouping) -> bool:
        """Return whether the sample size already gives the number of groups in `grouping`."""
        counts, label = self.sample_summary, grouping.factor.label
        return bool(
            counts.subjects
            and counts.subject_count == grouping.group_count
            and (is_plural_of(counts.subjects, label) or self._is_id_column(grouping))
        )

    def _is_id_column(self, grouping: Grouping) -> bool:
        sample = self.fit.sample
        return sample.table.get_column(grouping.factor.name) is sample.id

    @property
    def counted_chains(self) -> list[list[Grouping]]:
        """`grouping_chains` without the grouping that is the subjects."""
        chains = (
            [grouping for grouping in chain if not self.is_subject_grouping(grouping)]
            for chain in self.grouping_chains
        )
        return list(filter(None, chains))

    @property
    def unconfirmed_crossing(self) -> tuple[Grouping, Grouping] | None:
        """A pair that was taken as crossed, although the config may have meant it as nested."""
        options = self.analysis.config.model
        if not isinstance(options, GroupingOptions) or options.nested is not None:
            return None
        pairs = self.fit.structure.crossed_pairs
        return next((pair for pair in pairs if has_replicated_cells(*pair)), None)

    @property
    def states_sds(self) -> bool:
        """Whether the standard deviations are few enough for a sentence, as well as their table."""
        sd_count = sum(len(component.sds) for component in self.fit.components)
        return sd_count <= (MAX_STATED_SDS_WITH_SLOPES if self.max_slope_count else MAX_STATED_SDS)

    @property
    def max_slope_count(self) -> int:
        return max(len(grouping.slopes) for grouping in self.fit.structure.groupings)

    def summarise_group_sizes(self, grouping: Grouping) -> DescriptiveStatistics:
        return summarise_values(grouping.group_sizes * 1.0)

    @cached_property
    def line_grouping(self) -> Grouping | None:
        """The grouping whose groups have their own lines in the figure of fitted values."""
        groupings = (find_line_grouping(self.fit, view) for view in self.views.plotted_views)
        return next(filter(None, groupings), None)

    @property
    def omits_group_lines(self) -> bool:
        return bool(self.line_grouping and self.line_grouping.group_count > MAX_GROUP_LINES)


class LinearMixedInterpretation(MixedInterpretation[LinearMixedFit]):
    template = "models/mixed.j2"


class CountMixedInterpretation(MixedInterpretation[CountMixedFit]):
    template = "models/mixed_counts.j2"

    @property
    def model_name(self) -> str:
        return f"mixed_{super().model_name}"


class LogisticMixedInterpretation(MixedInterpretation[LogisticMixedFit]):
    template = "models/mixed_logistic.j2"
    midpoint = None

    @property
    def model_name(self) -> str:
        return f"mixed_{super().model_name}"

    @cached_property
    def _pooled(self) -> LogisticInterpretation:
        """For the summaries of the response, which do not depend on the groups."""
        return LogisticInterpretation(Analysis(self.analysis.config, self.fit.pooled_fit, {}, []))

    @property
    def outcomes(self) -> OutcomeTable | None:
        return self._pooled.outcomes

    @property
    def event_totals(self) -> tuple[int, int, float]:
        return self._pooled.event_totals
