"""`PreparedTable`: a table with its computed columns, frequencies, long form and named levels.

Preparation does not depend on `where` or `exclude`, so that the reports of `by` share it. An
invalid value is therefore refused only when its row is selected.
"""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass, fields
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.arrays import IndexArray
from reportgen.config.preparation import SUBJECT_COLUMN_NAMES, Preparation, Reshape
from reportgen.config.schema import ReportConfig
from reportgen.data import limits
from reportgen.data.column import Column
from reportgen.data.column_options import apply_column_options, get_column_options
from reportgen.data.parsing.cells import Cells, clean_text, normalize_name
from reportgen.data.preparation.columns import ComputedColumn, repeat_column
from reportgen.data.preparation.derivation import derive_column
from reportgen.data.preparation.recoding import recode_column
from reportgen.data.preparation.reshaping import build_level_columns, stack_columns
from reportgen.data.preparation.scales import score_scale
from reportgen.data.preparation.weights import WeightColumn, find_weight_column
from reportgen.data.table import DataTable
from reportgen.errors import ConfigKey, ReportError, attach_config_key, format_list
from reportgen.expressions.parser import parse_expression


@dataclass(frozen=True, eq=False, kw_only=True)
class PreparedTable(DataTable):
    """Its rows are observations: one row of the file can give several, or none."""

    source: DataTable
    """The table as it was read."""
    settings: str
    """The config values that the table was prepared with."""
    file_rows: IndexArray
    """Each row's index in `source`."""
    computed_columns: tuple[ComputedColumn, ...]
    """The columns of `derive` and `scales`, with the rows of `source`, each after its inputs."""
    weights: WeightColumn | None
    reshape: Reshape | None

    @cached_property
    def subject(self) -> Column | None:
        """After `reshape`, the column that identifies each long row's wide row."""
        return self.columns[-1] if self.reshape else None

    @cached_property
    def level_columns(self) -> tuple[Column, ...]:
        """The columns of `reshape.names_to`."""
        return tuple(map(self.get_column, self.reshape.names_to if self.reshape else ()))

    @cached_property
    def levels_by_column(self) -> dict[Column, pd.Categorical]:
        """Each row's level in each of `level_columns`."""
        return {column: column.get_categorical() for column in self.level_columns}

    @cached_property
    def preparation_names(self) -> frozenset[str]:
        """The names of the computed, stacked and weight columns, and of their inputs."""
        columns = [x for column in self.computed_columns for x in (column, *column.inputs)]
        columns += map(self.get_column, self.reshape.columns if self.reshape else ())
        columns += [self.weights.column] if self.weights else []
        return frozenset(column.name for column in columns)

    def get_wide_rows(self, rows: IndexArray) -> IndexArray:
        """Return the index in `source` of each distinct wide row among the indices `rows`."""
        if not self.reshape:
            return self.file_rows[rows]
        stacked_count = len(self.reshape.columns)
        return self.file_rows[np.unique(rows // stacked_count) * stacked_count]

    def select_computed_columns(self, names: Sequence[str]) -> tuple[ComputedColumn, ...]:
        """Return the computed columns that are among `names`."""
        keys = set(map(normalize_name, names))
        return tuple(x for x in self.computed_columns if normalize_name(x.name) in keys)


_latest_by_source: WeakKeyDictionary[DataTable, PreparedTable] = WeakKeyDictionary()


def prepare_table(table: DataTable, config: ReportConfig) -> PreparedTable:
    """Return `table` prepared as `config` specifies. `table` can itself be prepared."""
    mappings = {
        name: variable.levels
        for name, variable in config.variables.items()
        if isinstance(variable.levels, dict) and variable.type != "numeric"
    }
    options = get_column_options(config.variables)
    settings = repr(
        (config.derive, config.scales, config.reshape, config.weights, mappings, options)
    )
    if isinstance(table, PreparedTable):
        if table.settings == settings:
            return table
        table = table.source
    prepared = _latest_by_source.get(table)
    if not prepared or prepared.settings != settings:
        # The copy keeps the cached value from holding its own key alive.
        source = apply_column_options(table, options)
        prepared = _recode_columns(_build_table(source, config, settings), mappings)
        _latest_by_source[table] = prepared
    return prepared


def _build_table(source: DataTable, config: Preparation, settings: str) -> PreparedTable:
    computed_columns = _compute_columns(source, config)
    wide = replace(source, columns=(*source.columns, *computed_columns))
    weights = find_weight_column(wide, config)
    repeat_counts = weights.repeat_counts if weights else np.ones(source.row_count)
    stacked_count = len(config.reshape.columns) if config.reshape else 1
    columns, file_rows = wide.columns, np.arange(source.row_count)
    if config.reshape or (repeat_counts != 1).any():
        with attach_config_key("reshape" if config.reshape else "weights"):
            _validate_size(wide, float(repeat_counts.sum()) * stacked_count)
        wide_rows = np.repeat(file_rows, repeat_counts.astype(np.intp))
        file_rows = np.repeat(wide_rows, stacked_count)
        columns = tuple(repeat_column(column, file_rows) for column in columns)
        if config.reshape:
            columns = _add_long_columns(wide, columns, config.reshape, wide_rows)
    arguments = {field.name: getattr(source, field.name) for field in fields(DataTable)}
    arguments["columns"] = columns
    return PreparedTable(
        **arguments,
        source=source,
        settings=settings,
        file_rows=file_rows,
        computed_columns=computed_columns,
        weights=weights,
        reshape=config.reshape,
    )


def _validate_size(wide: DataTable, row_count: float) -> None:
    if not row_count:
        raise ReportError("every frequency weight is zero, so there is nothing to analyse.")
    name = f"with one row for each observation, {wide.name}"
    limits.validate_shape(name, int(min(row_count, 1e18)), len(wide.columns))


def _validate_new_name(name: str, columns: Sequence[Column], key: ConfigKey) -> None:
    if any(normalize_name(column.name) == normalize_name(name) for column in columns):
        raise ReportError(
            f'there is already a column "{name}", so `{key[0]}` cannot create one. '
            "Give the new column another name.",
            key,
        )


def _compute_columns(source: DataTable, config: Preparation) -> tuple[ComputedColumn, ...]:
    """Return the columns of `derive` and then `scales`, each delayed until its inputs exist."""
    pending = {("derive", name): parse_expression(x).names for name, x in config.derive.items()}
    pending |= {("scales", name): list(scale.items) for name, scale in config.scales.items()}
    for key in pending:
        _validate_new_name(key[1], source.columns, key)
    computed: list[ComputedColumn] = []
    while pending:
        pending_names = {normalize_name(name) for _, name in pending}
        ready = [
            key for key in pending if pending_names.isdisjoint(map(normalize_name, pending[key]))
        ]
        if not ready:
            names = format_list([f'"{name}"' for _, name in pending])
            raise ReportError(
                f"{names} cannot be computed, because a definition refers to itself, directly or "
                "through another. Define each from the file's columns.",
                next(iter(pending)),
            )
        for key in ready:
            section, name = key
            _validate_new_name(name, computed, key)
            table = replace(source, columns=(*source.columns, *computed))
            with attach_config_key(*key):
                inputs = tuple(map(table.get_column, pending.pop(key)))
                computed.append(
                    derive_column(name, config.derive[name], inputs)
                    if section == "derive"
                    else score_scale(name, config.scales[name], inputs)
                )
    return tuple(computed)


def _add_long_columns(
    wide: DataTable, repeated: tuple[Column, ...], reshape: Reshape, wide_rows: IndexArray
) -> tuple[Column, ...]:
    """Return the `repeated` columns of `wide`, then the new columns, with the subject last.

    The stacked columns stay available, as a baseline covariate for example, unless a new column
    takes the name of one.
    """
    sources = []
    for name in reshape.columns:
        with attach_config_key("reshape", "columns", name):
            sources.append(wide.get_column(name))
    unstacked = [column for column in wide.columns if column not in sources]
    _validate_new_name(reshape.values_to, unstacked, ("reshape", "values_to"))
    for name in reshape.names_to:
        _validate_new_name(name, unstacked, ("reshape", "names_to"))
    new_columns = (
        *build_level_columns(reshape, len(wide_rows)),
        stack_columns(clean_text(reshape.values_to), tuple(sources), wide_rows),
    )
    by_name = {normalize_name(column.name): column for column in new_columns}
    columns = [by_name.pop(normalize_name(column.name), column) for column in repeated]
    columns += by_name.values()
    names = {normalize_name(column.name) for column in columns}
    subject_name = next(
        (x for x in SUBJECT_COLUMN_NAMES if x not in names), SUBJECT_COLUMN_NAMES[0]
    )
    _validate_new_name(subject_name, columns, ("reshape",))
    # Subjects are numbered as the file's rows, unless frequency weights repeat those rows.
    is_repeated = (np.diff(wide_rows) == 0).any()
    numbers = (np.arange(len(wide_rows)) if is_repeated else wide_rows) + 1
    return (*columns, Column(subject_name, Cells(pa.array(np.repeat(numbers, len(sources))))))


def _recode_columns(table: PreparedTable, mappings: dict[str, dict[str, str]]) -> PreparedTable:
    recoded = {}
    for name, mapping in mappings.items():
        with attach_config_key("variables", name):
            column = table.get_column(name)
        with attach_config_key("variables", name, "levels"):
            recoded[column] = recode_column(column, mapping)
    return replace(table, columns=tuple(recoded.get(column, column) for column in table.columns))
