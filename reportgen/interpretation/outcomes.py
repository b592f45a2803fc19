"""The predictors summarised within each level of a categorical response."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import BoolArray
from reportgen.data.factors import Factor
from reportgen.data.variables import NumericVariable
from reportgen.interpretation.descriptives import DescriptiveStatistics, summarise_values

MAX_OUTCOME_COLUMNS = 6


@dataclass(frozen=True, eq=False)
class OutcomeTable:
    outcome: Factor

    @property
    def levels(self) -> tuple[str, ...]:
        """The outcome levels that have a table column, after the column for all rows."""
        return self.outcome.levels if len(self.outcome.levels) <= MAX_OUTCOME_COLUMNS else ()

    @property
    def _column_masks(self) -> list[BoolArray]:
        codes = self.outcome.codes
        return [codes >= 0, *(codes == code for code in range(len(self.levels)))]

    def count_rows(self, factor: Factor | None = None, code: int = 0) -> list[tuple[int, float]]:
        """Return (count, proportion) for each column, for level `code` of `factor` or all rows.

        The first proportion is of all rows. The others are of the rows in that level.
        """
        rows = factor.codes == code if factor else self._column_masks[0]
        total, *counts = (int(np.count_nonzero(rows & column)) for column in self._column_masks)
        return [(total, total / len(rows)), *((count, count / total) for count in counts)]

    def summarise_variable(self, variable: NumericVariable) -> list[DescriptiveStatistics]:
        """Return the descriptive statistics of `variable` for each column."""
        return [summarise_values(variable.raw[column]) for column in self._column_masks]
