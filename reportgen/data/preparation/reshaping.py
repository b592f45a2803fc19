"""`reshape`: stacking the columns of a wide table into a long one."""

from dataclasses import dataclass
from typing import override

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.arrays import FloatArray, IndexArray
from reportgen.config.preparation import Reshape
from reportgen.data.column import Column
from reportgen.data.parsing.cells import Cells
from reportgen.data.parsing.notation import Notation
from reportgen.data.preparation.columns import convert_numbers_to_cells
from reportgen.errors import ReportError


@dataclass(frozen=True, eq=False, kw_only=True)
class StackedColumn(Column):
    """The values of `sources`, interleaved: row i holds source i % k, of k sources."""

    sources: tuple[Column, ...]
    file_rows: IndexArray
    """Each row's index in its source."""

    @override
    def get_numbers(self, rows: IndexArray) -> FloatArray:
        source_indices = rows % len(self.sources)
        for index, source in enumerate(self.sources):
            source.get_numbers(np.unique(self.file_rows[rows[source_indices == index]]))
        return super().get_numbers(rows)


@dataclass(frozen=True, eq=False)
class LevelColumn(Column):
    """A column of `names_to`, whose levels are in order of first appearance."""

    @override
    def get_categorical(self) -> pd.Categorical:
        categories = super().get_categorical()
        return categories.reorder_categories(categories.categories[pd.unique(categories.codes)])


def stack_columns(name: str, sources: tuple[Column, ...], wide_rows: IndexArray) -> StackedColumn:
    """Return the column `name`, with a row for each of `sources` at each of `wide_rows`."""
    if len(set(sources)) < len(sources):
        raise ReportError("`columns` names one column twice. Keep one.", ("reshape", "columns"))
    offsets = np.arange(len(sources)) * len(sources[0].cells)
    indices = (wide_rows[:, None] + offsets).ravel()
    units = {source.unit for source in sources if source.unit}
    value_labels = dict(item for source in sources for item in source.value_labels.items())
    if all(source.kind == "number" for source in sources):
        if len(units) > 1:
            raise ReportError(
                f"the columns have different units ({', '.join(sorted(units))}), so they cannot be "
                "stacked. Convert them with `derive`.",
                ("reshape", "columns"),
            )
        cells = convert_numbers_to_cells(np.concatenate([x.values.numbers for x in sources]))
        value_labels = {}
    else:
        # Columns can give one code different labels, and then only the labels are comparable.
        if any(not source.value_labels.items() <= value_labels.items() for source in sources):
            value_labels = {}
        cells = Cells(pa.concat_arrays([_get_text(x, bool(value_labels)) for x in sources]))
    return StackedColumn(
        name,
        cells.take(indices),
        Notation(missing=()),
        declared_unit=units.pop() if len(units) == 1 else None,
        value_labels=value_labels,
        sources=sources,
        file_rows=np.repeat(wide_rows, len(sources)),
    )


def _get_text(column: Column, as_codes: bool) -> pa.Array:
    """Return the codes or the level names of `column`, with nulls for its missing cells."""
    if as_codes:
        text, indices = column.cells.text, np.arange(len(column.cells))
    else:
        categories = column.get_categorical()
        text, indices = (
            pa.array(list(categories.categories), pa.string()),
            categories.codes.astype(np.intp),
        )
    return text.take(pa.array(indices, mask=column.missing_mask))


def build_level_columns(reshape: Reshape, wide_row_count: int) -> tuple[LevelColumn, ...]:
    """Return the columns of `reshape.names_to`, for a table with `wide_row_count` rows."""
    indices = np.tile(np.arange(len(reshape.columns)), wide_row_count)
    levels_by_factor = zip(*reshape.columns.values(), strict=True)
    return tuple(
        LevelColumn(name, Cells(pa.array(levels)).take(indices), Notation(missing=()))
        for name, levels in zip(reshape.names_to, levels_by_factor, strict=True)
    )
