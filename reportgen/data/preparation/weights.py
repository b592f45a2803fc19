"""`weights`: choosing and validating the column of weights."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import BoolArray, FloatArray, IndexArray
from reportgen.config.preparation import Preparation, Weights, WeightType
from reportgen.data.column import Column
from reportgen.data.table import DataTable
from reportgen.errors import ReportError, attach_config_key, format_list


@dataclass(frozen=True)
class WeightColumn:
    column: Column
    """The weight of each row of the file."""
    type: WeightType

    @property
    def repeat_counts(self) -> FloatArray:
        """The number of times that each row of the file is analysed.

        A row with a missing or invalid weight counts once, so that it is dropped or refused later.
        """
        weights = self.column.values.numbers
        is_count = (self.type == "frequency") & ~np.isnan(weights) & ~self._get_invalid_mask()
        return np.where(is_count, weights, 1)

    def get_weights(self, rows: IndexArray) -> FloatArray:
        """Return the weights of the file's rows at the indices `rows`, NaN where missing.

        Raises `ReportError` for a negative weight, or a frequency that is not a whole number.
        """
        distinct_rows = np.unique(rows)
        with attach_config_key("weights", "column"):
            self.column.get_numbers(distinct_rows)
        weights = self.column.values.numbers
        if len(invalid_rows := distinct_rows[self._get_invalid_mask()[distinct_rows]]):
            values = [f"{weights[row]:.10g} in row {row + 1}" for row in invalid_rows]
            is_negative = (weights[invalid_rows] < 0).any()
            raise ReportError(
                f"{self.type} weights {'cannot be negative' if is_negative else 'are counts'}, "
                f'but "{self.column.name}" has {format_list(values, 5)}. Correct those rows'
                f"{'' if is_negative else ', or use `type: sampling` or `type: precision`'}.",
                ("weights", "column"),
            )
        return weights[rows]

    def _get_invalid_mask(self) -> BoolArray:
        weights = self.column.values.numbers
        return (weights < 0) | ((self.type == "frequency") & (weights % 1 > 0))


def find_weight_column(table: DataTable, config: Preparation) -> WeightColumn | None:
    """Return the weights that `config` names, else the weight that the file declares, if any."""
    if isinstance(config.weights, Weights):
        with attach_config_key("weights", "column"):
            column = table.get_column(config.weights.column)
            if column.kind == "date":
                raise ReportError(f'"{column.name}" holds dates. Name a column of weights.')
        return WeightColumn(column, config.weights.type)
    if config.weights or not (name := table.read_metadata.weight_column):
        return None
    column = table.get_column(name)
    if (column.values.numbers % 1 > 0).any():
        raise ReportError(
            f'{table.name} is weighted by "{name}", whose values are not whole numbers, so they '
            f"are not frequencies. Add `weights: {{column: {name}, type: sampling}}` for survey "
            "weights, `type: precision` for inverse variances, or `weights: none` to ignore them.",
            ("data",),
        )
    return WeightColumn(column, "frequency")
