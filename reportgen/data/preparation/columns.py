"""Columns that preparation computes from other columns. Their errors cite the file's rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, override

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.arrays import BoolArray, FloatArray, IndexArray
from reportgen.data.column import Column, ColumnType
from reportgen.data.parsing.cells import Cells, normalize_name
from reportgen.data.parsing.notation import ParsedValues
from reportgen.errors import ReportError, suggest_choice


def get_column_fields(column: Column) -> dict[str, Any]:
    """Return the constructor arguments of `column` as a plain `Column`."""
    return {field.name: getattr(column, field.name) for field in fields(Column)}


def convert_numbers_to_cells(numbers: FloatArray) -> Cells:
    """Return `numbers` as cells, with NaN as a missing cell and no negative zero."""
    return Cells(pa.array(numbers + 0.0, mask=np.isnan(numbers)))


@dataclass(frozen=True, eq=False, kw_only=True)
class ComputedColumn(Column, ABC):
    """A numeric column computed from `inputs`. It is missing in a row that is invalid."""

    inputs: tuple[Column, ...]

    @abstractmethod
    def validate_rows(self, rows: IndexArray) -> None:
        """Raise `ReportError` if the value cannot be computed at one of the indices `rows`."""

    @override
    def get_numbers(self, rows: IndexArray) -> FloatArray:
        self.validate_rows(rows)
        return super().get_numbers(rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class RepeatedColumn(Column):
    """The cells of `source` at the indices `file_rows`."""

    source: Column
    file_rows: IndexArray

    @cached_property
    @override
    def kind(self) -> ColumnType:
        return self.source.kind

    @cached_property
    @override
    def missing_mask(self) -> BoolArray:
        return self.source.missing_mask[self.file_rows]

    @cached_property
    @override
    def values(self) -> ParsedValues:
        return self.source.values.take(self.file_rows)

    @override
    def get_numbers(self, rows: IndexArray) -> FloatArray:
        self.source.get_numbers(np.flatnonzero(np.bincount(self.file_rows[rows])))
        return self.values.numbers[rows]

    @override
    def get_categorical(self) -> pd.Categorical:
        return self.source.get_categorical().take(self.file_rows).remove_unused_categories()

    @override
    def has_more_levels_than(self, max_levels: int) -> bool:
        return self.source.has_more_levels_than(max_levels)

    @override
    def match_rows(self, text: str) -> BoolArray:
        if not (row_mask := self.source.match_rows(text)[self.file_rows]).any():
            raise ReportError(f'Every row with "{text}" for "{self.name}" has a frequency of zero.')
        return row_mask


def repeat_column(column: Column, file_rows: IndexArray) -> RepeatedColumn:
    """Return the cells of `column` at the indices `file_rows`, which can repeat."""
    arguments = get_column_fields(column)
    arguments["cells"] = column.cells.take(file_rows)
    return RepeatedColumn(**arguments, source=column, file_rows=file_rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class RecodedColumn(Column):
    """The column `source` with named levels. Config values can give a name or a code."""

    source: Column
    categories: pd.Categorical
    merged_levels: dict[str, list[str]]
    """The levels of `source` that share a name, by that name."""

    @cached_property
    @override
    def kind(self) -> ColumnType:
        return "text"

    @property
    @override
    def missing_mask(self) -> BoolArray:
        return self.source.missing_mask

    @property
    @override
    def values(self) -> ParsedValues:
        return self.source.values

    @property
    @override
    def merged_spellings(self) -> tuple[tuple[str, str], ...]:
        return self.source.merged_spellings

    @override
    def get_numbers(self, rows: IndexArray) -> FloatArray:
        return self.source.get_numbers(rows)

    @override
    def get_categorical(self) -> pd.Categorical:
        return self.categories.copy()

    @override
    def has_more_levels_than(self, max_levels: int) -> bool:
        return len(self.categories.categories) > max_levels

    @override
    def match_rows(self, text: str) -> BoolArray:
        names = list(self.categories.categories)
        codes = [code for code, name in enumerate(names) if name == text] or [
            code for code, name in enumerate(names) if normalize_name(name) == normalize_name(text)
        ]
        if codes:
            return np.isin(self.categories.codes, codes)
        try:
            return self.source.match_rows(text)
        except ReportError:
            raise ReportError(
                f'No row has "{text}" in the column "{self.name}". {suggest_choice(text, names)}'
            ) from None
