"""Row selection by the config's `where` and `exclude`, with a record of the rows removed."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import BoolArray, IndexArray
from reportgen.config.schema import Bounds, Exclusion, ReportConfig
from reportgen.data.preparation.columns import RecodedColumn
from reportgen.data.preparation.prepared_table import PreparedTable
from reportgen.data.table import Column
from reportgen.errors import ReportError, attach_config_key, format_list


@dataclass(frozen=True)
class RowFilter:
    column: Column
    values: tuple[str, ...] = ()
    bounds: Bounds | None = None


@dataclass(frozen=True)
class ExcludedRow:
    row: int
    id: str | None
    reason: str


@dataclass(frozen=True)
class RowSelection:
    rows: IndexArray
    """The indices of the selected rows in the table."""
    filters: tuple[RowFilter, ...]
    filtered_row_count: int
    excluded: tuple[ExcludedRow, ...]
    """The excluded rows of the file that pass the filters."""
    excluded_row_count: int
    """The number of observations in them."""
    zero_weight_count: int


def select_rows(table: PreparedTable, config: ReportConfig) -> RowSelection:
    """Apply `config.where` and `config.exclude` to `table`, and drop the rows of zero weight.

    Raises `ReportError` if no row remains.
    """
    excluded_by_index = {}
    for index, entry in enumerate(config.exclude):
        with attach_config_key("exclude", index):
            row_index = _find_excluded_index(entry, table, config)
        excluded_by_index[row_index] = ExcludedRow(row_index + 1, entry.id, entry.reason)
    not_excluded = ~np.isin(table.file_rows, list(excluded_by_index))

    def validates_cells(name: str) -> bool:
        return isinstance(config.where[name], Bounds) or bool(table.select_computed_columns([name]))

    passes_filters = np.ones(table.row_count, dtype=bool)
    filters = []
    # These come last, so that an invalid cell in a row that is already dropped raises no error.
    for name in sorted(config.where, key=validates_cells):
        with attach_config_key("where", name):
            column, rule = table.get_column(name), config.where[name]
            rows = np.flatnonzero(passes_filters & not_excluded)
            if validates_cells(name):
                column.get_numbers(rows)
            if isinstance(rule, Bounds):
                passes_filters[rows] = _test_bounds(column, rule, rows)
                filters.append(RowFilter(column, bounds=rule))
            else:
                passes_filters &= np.any([column.match_rows(value) for value in rule], axis=0)
                filters.append(RowFilter(column, tuple(_name_value(column, x) for x in rule)))
            if not passes_filters.any():
                raise ReportError(f"no row of {table.name} passes `where`. Widen or remove it.")
    if not len(rows := np.flatnonzero(passes_filters & not_excluded)):
        raise ReportError("every row is excluded, so there is nothing to analyse.", ("exclude",))
    is_zero_weight = np.zeros(len(rows), dtype=bool)
    if table.weights:
        is_zero_weight = table.weights.get_weights(table.file_rows[rows]) == 0
    if is_zero_weight.all():
        raise ReportError("every weight is zero, so there is nothing to analyse.", ("weights",))
    excluded_indices = table.file_rows[passes_filters & ~not_excluded]
    return RowSelection(
        rows[~is_zero_weight],
        tuple(filters),
        int((~passes_filters).sum()),
        tuple(excluded_by_index[index] for index in np.unique(excluded_indices).tolist()),
        len(excluded_indices),
        int(is_zero_weight.sum()),
    )


def _name_value(column: Column, text: str) -> str:
    """Return the name that `levels` gives the config value `text`, if no other code shares it."""
    if not isinstance(column, RecodedColumn):
        return text
    row_mask = column.match_rows(text)
    name = str(column.categories[int(row_mask.argmax())])
    return name if (column.match_rows(name) == row_mask).all() else text


def _test_bounds(column: Column, bounds: Bounds, rows: IndexArray) -> BoolArray:
    """Return, for each of `rows`, whether its value in `column` is within `bounds`, inclusive."""
    values = column.local_values[rows]
    low = -np.inf if bounds.min is None else column.parse_config_value(bounds.min)
    high = np.inf if bounds.max is None else column.parse_config_value(bounds.max)
    if column.kind == "date" and float(high).is_integer():
        values = np.where(values > high, np.floor(values), values)  # include all of the last day
    return (values >= low) & (values <= high)


def _find_excluded_index(entry: Exclusion, table: PreparedTable, config: ReportConfig) -> int:
    """Return the index in the file of the row that `entry` excludes."""
    if entry.row is not None:
        if entry.row > (row_count := table.source.row_count):
            raise ReportError(
                f"{table.name} has {row_count:,} rows, so there is no row {entry.row} to "
                "exclude. Rows are counted from 1 below the header."
            )
        return entry.row - 1
    if config.id is None:
        raise ReportError("to exclude by id, add `id:` with the column that names the rows.")
    matching_rows = np.unique(
        table.file_rows[table.get_column(config.id).match_rows(str(entry.id))]
    )
    if len(matching_rows) > 1:
        raise ReportError(
            f'"{entry.id}" is the id of rows {format_list((matching_rows + 1).tolist())}. '
            "Exclude each by its row number."
        )
    return int(matching_rows[0])
