"""Applying the entries of `variables` that decide how a column's cells are parsed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from reportgen.config.schema import VariableConfig
from reportgen.data.column import Column, ColumnOptions
from reportgen.data.parsing.durations import get_seconds_per_unit
from reportgen.data.table import DataTable
from reportgen.errors import ReportError


def get_column_options(variables: Mapping[str, VariableConfig]) -> dict[str, ColumnOptions]:
    """Return, by column name, the entries of `variables` that can change how cells are parsed."""
    options_by_name = {
        name: ColumnOptions(
            levels=(*entry.levels, *filter(None, [entry.reference])),
            unit=entry.unit,
            is_numeric=entry.type == "numeric",
        )
        for name, entry in variables.items()
    }
    return {
        name: options for name, options in options_by_name.items() if options != ColumnOptions()
    }


def apply_column_options(
    table: DataTable, options_by_name: Mapping[str, ColumnOptions]
) -> DataTable:
    """Return a copy of `table` whose columns have `options_by_name`.

    Columns that these cannot affect are kept, with their cached parsing.
    """
    replacements: dict[Column, Column] = {}
    for name, entry in options_by_name.items():
        column = None
        # The name may be that of a column which preparation adds. The sample builder checks it.
        with suppress(ReportError):
            column = table.get_column(name)
        if column is None or not (column.depends_on_options or column.options.is_numeric):
            continue
        if column.is_duration and entry.unit and not get_seconds_per_unit(entry.unit):
            raise ReportError(
                f'"{column.name}" holds times, which cannot be counted in "{entry.unit}". '
                "Choose seconds, minutes, hours or days.",
                ("variables", name, "unit"),
            )
        previous = replacements[column].options if column in replacements else ColumnOptions()
        options = ColumnOptions(
            levels=(*previous.levels, *entry.levels),
            unit=entry.unit or previous.unit,
            is_numeric=entry.is_numeric or previous.is_numeric,
        )
        replacements[column] = replace(column, options=options)
    return replace(
        table, columns=tuple(replacements.get(column, column) for column in table.columns)
    )
