"""Size limits that reject a data file before it can exhaust memory."""

from reportgen.errors import ReportError

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_LINE_LENGTH = 2_000_000

_SIZE_ADVICE = "Save only the rows and columns that the analysis needs to a new file."


def validate_size(file_name: str, size: int, limit: int, unit: str) -> None:
    """Raise `ReportError` if `size`, counted in `unit`, exceeds `limit` for `file_name`."""
    if size > limit:
        raise ReportError(
            f"{file_name} has {size:,} {unit}, over the limit of {limit:,}. {_SIZE_ADVICE}"
        )


def validate_unpacked_size(file_name: str, size: int) -> None:
    validate_size(file_name, size, MAX_UNPACKED_BYTES, "bytes when unpacked")


def validate_shape(file_name: str, row_count: int, column_count: int) -> None:
    validate_size(file_name, row_count, MAX_ROWS, "rows")
    validate_size(file_name, column_count, MAX_COLUMNS, "columns")
    validate_size(file_name, row_count * column_count, MAX_CELLS, "cells")
